"""A conversation, whatever file it came from."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

Role = Literal["user", "assistant"]


class Turn(BaseModel, frozen=True):
    """Something that a person or the assistant said."""

    role: Role
    content: str
    # Tool calls, tool results and passages since the turn before: shown to the judge, never scored.
    context: str | None = None
    timestamp: datetime | None = None


class Conversation(BaseModel, frozen=True):
    id: str
    turns: tuple[Turn, ...]
    # The system prompt and any grounding text.
    context: str | None = None
    metadata: dict[str, str] = {}
    # How far the id can be trusted: unique anywhere, given in the file, or made from a row's position.
    id_scope: Literal["global", "file", "position"] = "file"
