"""A conversation's one changing record: which version is current, and how far it has come."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from facetscore.pipeline import layout
from facetscore.storage.ports import Record

Status = Literal["pending", "complete", "failed", "deleted"]


class Summary(BaseModel, frozen=True):
    """What users are told of a conversation."""

    key: str
    id: str = ""
    source: str = ""
    version: int = 0
    status: Status = "pending"
    received: str = ""
    turns: int = 0
    scored: int = 0
    unscored: int = 0
    notable: int = 0
    # Why scores are unscored, with how many for each reason.
    reasons: dict[str, int] = {}
    # Why it failed, or what it is waiting for.
    error: str | None = None
    result: str | None = None
    metadata: dict[str, str] = {}


class Head(Summary, frozen=True):
    digest: str = ""
    # The place in time of the newest upload or deletion. An older upload displaces nothing.
    order: str = ""
    # The catalogue that was live when it arrived; None for the default one.
    catalogue: str | None = None
    # The prompts that were active when this version began; None for the standard ones.
    prompts: str | None = None
    # The upload that it came in; None from the webhook, whose work has queues of its own.
    upload: str | None = None
    # Whether all that follows from the status has been done: the event sent, or the text removed.
    settled: bool = False
    # When the sweep may next take it for stalled, and how often it has.
    due: str = ""
    sweeps: int = 0
    # When it last ended, as complete or failed.
    finished: str = ""
    # Versions up to this one are deleted.
    erased: int = 0
    revision: int = 0

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(**record.data, revision=record.revision)

    def record(self) -> Record:
        state = self.status if self.settled else "pending"
        return Record(
            layout.group(self.key),
            layout.HEAD,
            self.model_dump(exclude={"revision"}),
            listing=None if state == "deleted" else listing(state),
            order=f"{self.received}#{self.key}",
            revision=self.revision,
        )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def summary(self) -> Summary:
        return Summary(**dict(self))


def listing(status: Status) -> str:
    return f"conversations#{status}"
