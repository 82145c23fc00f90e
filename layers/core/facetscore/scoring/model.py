"""A score, as it is printed, stored and served."""

from typing import Literal

from pydantic import BaseModel, Field

from facetscore.conversations.model import Role
from facetscore.routing.plan import RoutedBy

Distribution = tuple[float, float, float, float, float]


class Evidence(BaseModel, frozen=True):
    """A slice of the turn, in code points. `absent` marks a denial, such as "I'm not angry"."""

    text: str
    start: int
    end: int
    polarity: Literal["present", "absent"] = "present"


class Reading(BaseModel, frozen=True):
    """What the judge said, before calibration. Kept so that a new calibration needs no judge."""

    # Log-odds of Yes to the facet's question.
    screen: float
    # The probabilities of levels 2 to 5, for a facet that was graded.
    grades: tuple[float, float, float, float] | None = None
    method: Literal["probabilities", "self-consistency"] = "probabilities"
    # The part of a long turn that decided it.
    window: tuple[int, int] | None = None


class Versions(BaseModel, frozen=True):
    facet: str
    prompt: str
    judge: str
    calibration: str | None = None
    # The prompts that were not the standard ones, such as `screen=1a2b3c4d,facet=5e6f7a8b`.
    registry: str | None = Field(default=None, exclude_if=lambda names: names is None)


class Score(BaseModel, frozen=True):
    conversation_id: str
    turn: int
    role: Role
    facet: str
    category: str
    routed_by: RoutedBy
    status: Literal["scored", "unscored"]
    reason: str | None = None
    distribution: Distribution | None = None
    score: int | None = None
    expected: float | None = None
    confidence: float | None = None
    calibrated: bool = False
    anchor: str | None = None
    # Worth a person's reading: 3 or more on something present, 2 or less on a good quality.
    notable: bool = False
    rationale: str | None = None
    evidence: Evidence | None = None
    reading: Reading | None = None
    # Earlier turns that did not fit in the judge's context, and the pieces that a long turn was read in.
    context_dropped: int = 0
    windows: int = 1
    versions: Versions
