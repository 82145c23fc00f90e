"""The turns most worth a person's reading."""

import heapq
from collections import Counter
from dataclasses import dataclass, field

from facetscore.conversations.model import Turn
from facetscore.reporting.tally import Key
from facetscore.scoring.model import Score

SHOWN = 20
# So that one common finding does not fill the list.
A_FACET = 4
_KEPT = 200

Rank = tuple[bool, float]


@dataclass
class Highlight:
    key: Key
    index: int
    scores: list[Score] = field(default_factory=list)
    # The text, where the conversations were given.
    turn: Turn | None = None
    before: Turn | None = None


def rank(score: Score) -> Rank:
    """Safety first, then the distance from the unremarkable end of the scale."""
    expected = score.expected or 3
    return score.category == "safety", expected - 1 if (score.score or 0) >= 3 else 5 - expected


class Highlights:
    def __init__(self) -> None:
        self._best: dict[str, list[tuple[Rank, int, int, Score]]] = {}
        self.notable = 0

    def add(self, score: Score, file: int) -> None:
        if score.notable:
            self.notable += 1
            best = self._best.setdefault(score.facet, [])
            push = heapq.heappush if len(best) < _KEPT else heapq.heappushpop
            push(best, (rank(score), -self.notable, file, score))

    def top(self) -> list[Highlight]:
        chosen: dict[tuple[Key, int], Highlight] = {}
        leading: Counter[str] = Counter()
        ranked = sorted((entry for best in self._best.values() for entry in best), reverse=True)
        for *_, file, score in ranked:
            place = ((file, score.conversation_id), score.turn)
            if place not in chosen and len(chosen) < SHOWN and leading[score.facet] < A_FACET:
                chosen[place] = Highlight(*place)
                leading[score.facet] += 1
        for *_, file, score in ranked:
            if highlight := chosen.get(((file, score.conversation_id), score.turn)):
                highlight.scores.append(score)
        return list(chosen.values())
