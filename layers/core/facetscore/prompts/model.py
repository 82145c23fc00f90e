"""What is stored of audits and decisions. None of it quotes a conversation, so it outlives them."""

from typing import Literal

from pydantic import BaseModel

# The weakest source of the figures: people's labels, another model, or the judge auditing itself.
Evidence = Literal["people", "auditor", "self-audit"]
Action = Literal["promoted", "forced", "held", "refused", "kept", "rolled back"]

CHANGES: tuple[Action, ...] = ("promoted", "forced", "rolled back")


class Comparison(BaseModel, frozen=True):
    """A prompt against another on the same items, each marked from 1 to 5."""

    pairs: int
    before: float
    after: float
    gain: float
    deviation: float
    # One-sided, in the direction of the gain or loss.
    p: float
    positives: int = 0
    found_before: int = 0
    found_after: int = 0
    # The active prompt's mean had it been calibrated afresh too.
    recalibrated: float | None = None


class Decision(BaseModel, frozen=True):
    at: str
    role: str
    action: Action
    # The version that was judged, and the one that it was held against.
    version: str
    against: str
    by: str
    reason: str
    comparison: Comparison | None = None
    # What p had to reach.
    threshold: float | None = None
    evidence: Evidence | None = None
    auditor: str | None = None
    judge: str | None = None
    seed: str | None = None
    # All the prompts that were active when it was measured.
    lineup: str | None = None

    @property
    def leaves(self) -> str:
        """The version that a change leaves active."""
        return self.against if self.action == "rolled back" else self.version


class Figure(BaseModel, frozen=True):
    role: str
    version: str
    dimension: str
    mean: float
    count: int
    evidence: Evidence


class Fault(BaseModel, frozen=True):
    """Where a low mark was given. A summary has no turn."""

    key: str
    turn: int | None
    role: str
    dimension: str
    mark: float


class Evaluation(BaseModel, frozen=True):
    at: str
    seed: str
    judge: str
    auditor: str
    self_audit: bool
    turns: int
    summaries: int
    labelled: int
    # Audits whose reply could not be read. They count for nothing.
    unread: int
    figures: list[Figure]
    faults: list[Fault]
    decisions: list[Decision]
