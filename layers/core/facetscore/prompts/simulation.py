"""How often the gate errs, found by putting made-up marks through it."""

import math
import random
from collections.abc import Sequence

from pydantic import BaseModel

from facetscore.prompts import gate
from facetscore.prompts.model import Comparison
from facetscore.prompts.policy import DROP, MARGIN, Policy


class Rates(BaseModel):
    # Rounds in which some candidate was promoted, though none was better.
    false_promotion: float
    # Rounds in which the one better candidate was promoted.
    power: float
    # Evaluations that rolled back a prompt as good as its parent, and one worse by twice the limit.
    false_rollback: float
    harm_caught: float


class Simulation(Rates):
    rounds: int
    seed: int
    pairs: int
    candidates: int
    alpha: float
    gain: float
    deviation: float
    # The same draws under the margins alone, with no test.
    margin_only: Rates


def simulate(policy: Policy, rounds: int, seed: int, gain: float, deviation: float) -> Simulation:
    draw = random.Random(seed)

    def marks(mean: float) -> list[float]:
        # Candidates share the active prompt's marks, and so half of each difference's variance.
        return [draw.gauss(3 + mean, deviation / math.sqrt(2)) for _ in range(policy.pairs)]

    def trial(*gains: float) -> list[Comparison]:
        active = marks(0)
        return [found for each in gains if (found := gate.compare(active, marks(each)))]

    threshold, others = policy.alpha / policy.candidates, [0.0] * (policy.candidates - 1)
    ours, margins = [], []
    for _ in range(rounds):
        level, better, (same,), (worse,) = trial(0, *others), trial(gain, *others), trial(0), trial(-2 * DROP)
        ours.append(
            (
                gate.winner(level, threshold) is not None,
                gate.winner(better, threshold) == 0,
                *(gate.is_harmful(watched, gate.rollback_threshold(1)) for watched in (same, worse)),
            )
        )
        margins.append(
            (_by_margin(level) is not None, _by_margin(better) == 0, same.gain <= -DROP, worse.gain <= -DROP)
        )
    return Simulation(
        **dict(_rates(ours)),
        **policy.model_dump(include={"pairs", "candidates", "alpha"}),
        rounds=rounds,
        seed=seed,
        gain=gain,
        deviation=deviation,
        margin_only=_rates(margins),
    )


def _by_margin(comparisons: list[Comparison]) -> int | None:
    gains = [comparison.gain for comparison in comparisons]
    return gains.index(max(gains)) if max(gains) >= MARGIN else None


def _rates(rounds: Sequence[Sequence[bool]]) -> Rates:
    shares = (sum(column) / len(rounds) for column in zip(*rounds, strict=True))
    return Rates(**dict(zip(Rates.model_fields, shares, strict=True)))
