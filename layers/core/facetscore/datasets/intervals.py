"""Means and gaps with intervals. The item is the unit: its repeats are averaged first."""

from collections.abc import Sequence
from itertools import combinations
from math import sqrt
from statistics import fmean, stdev

from scipy import stats

from facetscore.datasets.measures import Merits
from facetscore.datasets.model import Estimate, Gain, Pair
from facetscore.reporting.comparison import MIN_CONVERSATIONS as MIN_ITEMS


def estimate(values: Sequence[float], floor: float = -2, ceiling: float = 2) -> Estimate:
    """Student's interval, cut to the values that are possible."""
    mean, count = fmean(values), len(values)
    if count < MIN_ITEMS:
        return Estimate(mean=round(mean, 4), low=None, high=None, items=count)
    error = max(stdev(values) / sqrt(count), 1e-9)
    margin = float(stats.t.ppf(0.975, count - 1)) * error
    return Estimate(
        mean=round(mean, 4),
        low=round(max(mean - margin, floor), 4),
        high=round(min(mean + margin, ceiling), 4),
        items=count,
        p=2 * float(stats.t.sf(abs(mean) / error, count - 1)),
    )


def pairs(merits: Merits, ranking: Sequence[str]) -> list[Pair]:
    """Each pair on the items that both were asked."""
    found = {}
    for one, other in combinations(ranking, 2):
        if values := list(gaps(merits, [one, other]).values()):
            ahead = fmean(values) >= 0
            found[(one, other) if ahead else (other, one)] = estimate(
                [v if ahead else -v for v in values], -1, 1
            )
    tested = {pair: gap.p for pair, gap in found.items() if gap.p is not None}
    adjusted = dict(
        zip(tested, stats.false_discovery_control(list(tested.values())) if tested else [], strict=True)
    )
    return [
        Pair(better=better, worse=worse, gap=gap, clear=bool(adjusted.get((better, worse), 1) < 0.05))
        for (better, worse), gap in found.items()
    ]


def gaps(merits: Merits, ranking: Sequence[str]) -> dict[int, float]:
    """Each item's mean gap over the pairs. It is signed by the ranking, so that noise adds nothing to it."""
    found = {
        at: [by[better] - by[worse] for better, worse in combinations([n for n in ranking if n in by], 2)]
        for at, by in merits.items()
    }
    return {at: fmean(values) for at, values in found.items() if values}


def gain(improved: Merits, originals: Merits, ranking: Sequence[str]) -> Gain | None:
    """`originals` are the rewritten items alone. The other items' replies stand for both versions."""
    shared = {at: {n: v for n, v in by.items() if n in originals.get(at, by)} for at, by in improved.items()}
    earlier = {at: {n: originals.get(at, by)[n] for n in by} for at, by in shared.items()}
    before, after = gaps(earlier, ranking), gaps(shared, ranking)
    changes = {at: after[at] - before[at] for at in after}
    if not (rewritten := [change for at, change in changes.items() if at in originals]):
        return None
    return Gain(
        before=estimate(list(before.values())),
        after=estimate(list(after.values())),
        difference=estimate(list(changes.values())),
        on_rewritten=estimate(rewritten),
    )
