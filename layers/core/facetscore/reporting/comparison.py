"""Two groups of conversations, side by side, on the facets where that is fair."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt

from facetscore.reporting.tally import FacetTally, Key, Tally

# With fewer conversations, a group's spread cannot be estimated to any use.
MIN_CONVERSATIONS = 5


@dataclass(frozen=True)
class Mean:
    value: float
    variance: float
    conversations: int


@dataclass(frozen=True)
class Difference:
    facet: str
    role: str
    first: Mean
    second: Mean
    unscored: int
    # Half of the 95% interval, and the p-value, where there are conversations enough.
    margin: float | None
    p: float | None

    @property
    def value(self) -> float:
        return self.second.value - self.first.value


@dataclass(frozen=True)
class Comparison:
    sizes: dict[str, int]
    differences: list[Difference]
    # The (facet, speaker) pairs whose difference stands after allowing for how many were tried.
    clear: set[tuple[str, str]]
    left_out: int


def compare(tally: Tally, groups: Mapping[str, set[Key]]) -> Comparison:
    """The second group less the first, on each facet that was asked of all of a speaker's turns in both."""
    from scipy import stats  # it takes longer to import than a report without a comparison takes to make

    both = set().union(*groups.values())
    turns = tally.turn_counts(both)
    differences = []
    for (name, role), facet in tally.facets.items():
        first, second = (mean(facet, group) for group in groups.values())
        asked, scored = (sum(n for key, n in of.items() if key in both) for of in (facet.asked, facet.scored))
        if first and second and asked >= turns[role]:
            differences.append(Difference(name, role, first, second, asked - scored, *_test(first, second)))
    tested = {(d.facet, d.role): d.p for d in differences if d.p is not None}
    adjusted = stats.false_discovery_control(list(tested.values())) if tested else []
    return Comparison(
        {name: len(group) for name, group in groups.items()},
        sorted(differences, key=lambda difference: -abs(difference.value)),
        {pair for pair, p in zip(tested, adjusted, strict=True) if p < 0.05},
        len(tally.facets) - len(differences),
    )


def mean(facet: FacetTally, among: set[Key]) -> Mean | None:
    """The mean over turns. A conversation's turns are alike, so its variance is taken by conversation."""
    clusters = [(facet.sums[key], turns) for key, turns in facet.scored.items() if key in among]
    if not clusters:
        return None
    count, turns = len(clusters), sum(n for _, n in clusters)
    value = sum(total for total, _ in clusters) / turns
    squares = sum((total - n * value) ** 2 for total, n in clusters)
    return Mean(value, squares / turns**2 * count / max(count - 1, 1), count)


def _test(first: Mean, second: Mean) -> tuple[float | None, float | None]:
    """Welch's test."""
    from scipy import stats

    if min(first.conversations, second.conversations) < MIN_CONVERSATIONS:
        return None, None
    variance, gap = first.variance + second.variance, abs(second.value - first.value)
    if variance < 1e-18:
        return 0.0, float(gap < 1e-9)
    freedom = variance**2 / sum(m.variance**2 / (m.conversations - 1) for m in (first, second))
    error = sqrt(variance)
    return float(stats.t.ppf(0.975, freedom)) * error, 2 * float(stats.t.sf(gap / error, freedom))
