"""Counts and sums over scores: all that a report keeps of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from facetscore.scoring.model import Score

# A file's number and a conversation's id: two files may use the same ids.
Key = tuple[int, str]


@dataclass
class FacetTally:
    """One facet, asked of one speaker."""

    category: str = ""
    levels: Counter[int] = field(default_factory=Counter)
    unscored: int = 0
    # For each conversation: the turns asked, the turns scored, and the sum of their expected levels.
    asked: Counter[Key] = field(default_factory=Counter)
    scored: Counter[Key] = field(default_factory=Counter)
    sums: dict[Key, float] = field(default_factory=lambda: defaultdict(float))


class Tally:
    def __init__(self) -> None:
        self.facets: dict[tuple[str, str], FacetTally] = defaultdict(FacetTally)
        # For each speaker and conversation, the turns with any score.
        self.turns: dict[str, dict[Key, set[int]]] = defaultdict(lambda: defaultdict(set))
        self.judges: set[str] = set()
        self.uncalibrated = 0

    def add(self, score: Score, file: int) -> None:
        key = (file, score.conversation_id)
        self.turns[score.role][key].add(score.turn)
        self.judges.add(score.versions.judge)
        facet = self.facets[score.facet, score.role]
        facet.category = score.category
        facet.asked[key] += 1
        if score.score is None or score.expected is None:
            facet.unscored += 1
            return
        self.uncalibrated += not score.calibrated
        facet.levels[score.score] += 1
        facet.scored[key] += 1
        facet.sums[key] += score.expected

    @property
    def conversations(self) -> set[Key]:
        return {key for by_conversation in self.turns.values() for key in by_conversation}

    def turn_counts(self, among: set[Key]) -> dict[str, int]:
        """How many turns each speaker has in these conversations."""
        return {role: sum(len(of[key]) for key in among & of.keys()) for role, of in self.turns.items()}
