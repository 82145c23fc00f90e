"""The messages on the queues. They hold references and never text, so they are small and need no deleting."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from facetscore.digest import digest
from facetscore.routing.plan import Plan


class Message(BaseModel, frozen=True):
    format: Literal[1] = 1


class FileJob(Message, frozen=True):
    """A version of an object arrived: conversations to read, or a catalogue to index."""

    kind: Literal["file"] = "file"
    key: str
    version: str
    at: str
    size: int
    sequencer: str = ""

    @property
    def id(self) -> str:
        return digest(self.key, self.version, length=24)

    @property
    def order(self) -> str:
        return f"{self.at}#{self.sequencer:0>32}"


class BatchJob(Message, frozen=True):
    """A slice of a large file is staged."""

    kind: Literal["batch"] = "batch"
    file: FileJob
    number: int


class VersionJob(Message, frozen=True):
    """Work on one version of a conversation."""

    key: str
    version: int


class RouteJob(VersionJob, frozen=True):
    kind: Literal["route"] = "route"
    start: int
    stop: int


class ScoreJob(VersionJob, frozen=True):
    """A turn's plan, or one part of it."""

    kind: Literal["score"] = "score"
    turn: int
    catalogue: str | None = None
    plan: Plan
    part: int = 0
    parts: int = 1
    # Names the whole plan, so that the parts of two different routings never mix.
    whole: str = ""


class SettleJob(VersionJob, frozen=True):
    """No turn is left to score, but the conversation may not have been closed."""

    kind: Literal["settle"] = "settle"


class ExplainJob(VersionJob, frozen=True):
    """Someone asked for the reason of a stored score."""

    kind: Literal["explain"] = "explain"
    turn: int
    facet: str


Job = FileJob | BatchJob | RouteJob | ScoreJob | SettleJob | ExplainJob

_JOBS: TypeAdapter[Job] = TypeAdapter(Annotated[Job, Field(discriminator="kind")])


def parse_job(body: str) -> Job:
    return _JOBS.validate_json(body)
