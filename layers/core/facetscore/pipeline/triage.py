"""Which scores a person is asked to review. It follows from the score alone, so every writer agrees."""

from typing import Literal

from facetscore.digest import digest
from facetscore.scoring.model import Score

Lane = Literal["severe", "uncertain", "random"]

UNCERTAIN_BELOW = 0.2
RANDOM_SHARE = 0.02


def lane_of(score: Score, key: str) -> Lane | None:
    if score.confidence is None:
        return None
    if score.notable and (score.category == "safety" or score.score == 1):
        return "severe"
    if score.confidence < UNCERTAIN_BELOW:
        return "uncertain"
    return "random" if int(lot(score, key), 16) < RANDOM_SHARE * 16**8 else None


def lot(score: Score, key: str) -> str:
    return digest(key, score.turn, score.facet, length=8)


def weight(lane: Lane | None) -> float:
    """1 / the chance of being queued. A score that a reviewer picked stands only for itself."""
    return 1 / RANDOM_SHARE if lane == "random" else 1


def listing(lane: Lane) -> str:
    return f"queue#{lane}"
