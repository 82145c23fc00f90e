"""The figures of a score, from a reading."""

import math
from itertools import accumulate
from typing import Any

from facetscore.catalogue.model import Facet
from facetscore.errors import InputError
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.model import Distribution, Reading, Score, Versions


def median(distribution: Distribution) -> int:
    return next((level for level, below in enumerate(accumulate(distribution), 1) if below >= 0.5), 5)


def confidence(distribution: Distribution) -> float:
    return max(0.0, 1 + sum(p * math.log(p) for p in distribution if p > 0) / math.log(5))


def notable(facet: Facet, level: int) -> bool:
    if facet.kind == "presence":
        return level >= 3
    return level <= 2 if facet.direction == "good" else facet.direction == "bad" and level >= 4


def figures(facet: Facet, reading: Reading | None, calibration: Calibration) -> dict[str, Any]:
    """The fields of a Score that follow from its reading."""
    curve, calibrated = calibration.curve(facet)
    calibrated = calibrated and reading is not None
    versions = Versions(
        facet=facet.version,
        prompt=calibration.prompt,
        judge=calibration.model,
        calibration=calibration.version if calibrated else None,
    )
    if reading is None:
        return {"status": "unscored", "versions": versions}
    distribution = _rounded(curve.distribution(reading, calibration.grading))
    level = median(distribution)
    return {
        "status": "scored",
        "distribution": distribution,
        "score": level,
        "expected": round(sum(n * p for n, p in enumerate(distribution, 1)), 4),
        "confidence": round(confidence(distribution), 4),
        "calibrated": calibrated,
        "anchor": facet.anchors[level - 1],
        "notable": notable(facet, level),
        "reading": reading,
        "versions": versions,
    }


def recalibrated(score: Score, facet: Facet, calibration: Calibration) -> Score:
    """A stored score under another calibration. An explanation of a level that has changed is dropped."""
    stored = score.versions
    if (stored.facet, stored.prompt, stored.judge) != (facet.version, calibration.prompt, calibration.model):
        raise InputError(
            f"the {score.facet} score of {score.conversation_id!r} came from another facet, prompt or model "
            f"than {calibration.model}'s calibration is for; set FACETSCORE_JUDGE_MODEL, or score it again"
        )
    update = figures(facet, score.reading, calibration)
    update["versions"] = update["versions"].model_copy(update={"registry": stored.registry})
    if update.get("score") != score.score:
        update |= {"rationale": None, "evidence": None}
    return score.model_copy(update=update)


def _rounded(distribution: Distribution) -> Distribution:
    """Four decimals that still sum to 1."""
    a, b, c, d = (round(below * 10_000) for below in accumulate(distribution[:4]))
    return a / 10_000, (b - a) / 10_000, (c - b) / 10_000, (d - c) / 10_000, (10_000 - d) / 10_000
