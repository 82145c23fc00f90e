"""What the conversation page says of its turns together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from facetscore.catalogue.model import Catalogue
from facetscore.conversations.model import Role
from facetscore.scoring.explanations import by_interest
from facetscore.scoring.model import Score

HEAT_ROWS = 24


class Category(NamedTuple):
    name: str
    mean: float
    scored: int
    # How many scores there would be if each of its facets were asked of each turn that it applies to.
    possible: int


def worth_reading(score: Score) -> tuple[object, ...]:
    return (0, *by_interest(score)) if score.notable else (1, -(score.expected or 0), score.facet)


def categories(scores: Sequence[Score], roles: Sequence[Role], catalogue: Catalogue) -> list[Category]:
    expected = defaultdict(list)
    for score in scores:
        if score.expected is not None:
            expected[score.category].append(score.expected)
    turns = Counter[str](roles) + Counter(both=len(roles))
    possible = Counter[str]()
    for facet in catalogue.facets:
        possible[facet.category] += turns[facet.speaker]
    return [
        Category(name, fmean(values), len(values), max(possible[name], len(values)))
        for name, values in sorted(expected.items())
    ]


def heat(scores: Sequence[Score]) -> dict[str, dict[int, Score]]:
    """The facets most worth reading, each with its scores by turn."""
    rows: dict[str, dict[int, Score]] = defaultdict(dict)
    for score in sorted(scores, key=worth_reading):
        rows[score.facet][score.turn] = score
    return dict(list(rows.items())[:HEAT_ROWS])
