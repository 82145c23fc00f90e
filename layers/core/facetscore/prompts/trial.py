"""Comparing prompts on the same cases."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from facetscore.prompts import gate
from facetscore.prompts.cases import Case
from facetscore.prompts.desk import Desk
from facetscore.prompts.gathering import WRITING_ROLES
from facetscore.prompts.marking import Contender, Outcome, accuracy, as_it_would_run, outcomes
from facetscore.prompts.model import Comparison, Evidence
from facetscore.prompts.refitting import own_part, refit
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.levels import figures
from facetscore.scoring.lineup import Version


class Tried(NamedTuple):
    # With the calibration that it was compared under.
    version: Version
    comparison: Comparison | None


def trial(
    desk: Desk, role: str, candidates: Sequence[Version], study: Sequence[Case], held: Sequence[Case]
) -> list[Tried]:
    active, fresh = as_it_would_run(desk, desk.lineup), None
    if role not in WRITING_ROLES:
        candidates = [version.model_copy(update={"calibration": None}) for version in candidates]
        unfitted = [active, *_contenders(desk, candidates)]
        read = outcomes(desk, role, unfitted, study, "calibrating")
        fresh, *fitted = (
            refit(desk, role, contender, active, study, own, read[0])
            for contender, own in zip(unfitted, read, strict=True)
        )
        candidates = [
            version.model_copy(update={"calibration": own_part(desk, version, calibration)})
            for version, calibration in zip(candidates, fitted, strict=True)
        ]
    before, *after = outcomes(desk, role, [active, *_contenders(desk, candidates)], held, "comparing")
    also = {"recalibrated": _mean_under(desk, fresh, held, before) if fresh else None}
    comparisons = (paired(desk, held, before, own) for own in after)
    return [Tried(v, c and c.model_copy(update=also)) for v, c in zip(candidates, comparisons, strict=True)]


def paired(
    desk: Desk, cases: Sequence[Case], before: Sequence[Outcome], after: Sequence[Outcome]
) -> Comparison | None:
    both = list(zip(cases, before, after, strict=True))
    marks = [(old.mark, new.mark) for _, old, new in both if old.mark and new.mark]
    found = [
        (_found(old), _found(new))
        for case, old, new in both
        if case.label and case.label.level > 1 and desk.catalogue[case.facet].kind == "presence"
    ]
    return gate.compare([old for old, _ in marks], [new for _, new in marks], found)


def evidence(desk: Desk, cases: Sequence[Case]) -> Evidence:
    return desk.evidence(all(case.label and case.label.by_people for case in cases))


def _found(outcome: Outcome) -> bool:
    return bool(outcome.score and (outcome.score.score or 0) > 1)


def _contenders(desk: Desk, versions: Sequence[Version]) -> list[Contender]:
    return [as_it_would_run(desk, desk.lineup.having(version.role, version)) for version in versions]


def _mean_under(
    desk: Desk, calibration: Calibration, cases: Sequence[Case], live: Sequence[Outcome]
) -> float:
    marks = []
    for case, outcome in zip(cases, live, strict=True):
        if case.label and outcome.score:
            facet = desk.lineup.facet(desk.catalogue[case.facet])
            score = outcome.score.model_copy(update=figures(facet, outcome.score.reading, calibration))
            marks.append(accuracy(score, case.label, facet, case))
    return round(fmean(marks), 4)
