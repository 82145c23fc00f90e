"""What a format's module finds in a record, and how that becomes a conversation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

from facetscore.conversations import limits
from facetscore.conversations.model import Conversation
from facetscore.errors import InputError

SPOKEN = ("user", "assistant")

_SURROGATE = re.compile("[\ud800-\udfff]")


class Message(NamedTuple):
    """Text that is not blank. `system` and `tool` speak context."""

    speaker: str
    text: str
    time: datetime | None = None


@dataclass(slots=True)
class Draft:
    """A whole conversation."""

    messages: list[Message]
    id: object = None
    metadata: Mapping[str, object] = field(default_factory=dict)
    id_scope: Literal["global", "file", "position"] = "file"


@dataclass(slots=True)
class Call:
    """One logged call to a model: a piece of a conversation, which may repeat the pieces before it."""

    sent: list[Message]
    reply: list[Message]
    time: datetime | None = None
    # Each of these is empty when the log has none.
    id: str = ""
    trace: str = ""
    session: str = ""
    metadata: Mapping[str, object] = field(default_factory=dict)
    # The application's own input and output, around the calls that it made to answer.
    outer: bool = False


def build(draft: Draft, position_id: str) -> Conversation:
    """The conversation of a draft whose speakers are roles."""
    turns: list[dict[str, Any]] = []
    system: list[str] = []
    context: list[str] = []
    for role, text, time in draft.messages:
        if not text.isascii():
            text = clean(text)
        if role not in SPOKEN:
            (system if role == "system" and not turns else context).append(text)
            continue
        if len(text) > limits.TURN_CHARACTERS:
            raise limits.exceeded(limits.TURN_CHARACTERS, "characters a turn")
        turns.append({"role": role, "content": text, "timestamp": time})
        if context:
            turns[-1]["context"] = "\n".join(context)
            context = []
    if not turns:
        raise InputError("no user or assistant turn has any text")
    if len(turns) > limits.TURNS:
        raise limits.exceeded(limits.TURNS, "turns a conversation")
    given = identifier(draft.id)
    return Conversation.model_validate(
        {
            "id": given or clean(position_id),
            "id_scope": draft.id_scope if given else "position",
            "turns": turns,
            "context": "\n".join(system) or None,
            "metadata": _labels(draft.metadata) if draft.metadata else {},
        }
    )


def clean(text: str) -> str:
    """Half of a surrogate pair, which JSON can spell, cannot be stored or printed."""
    return _SURROGATE.sub("\ufffd", text)


def identifier(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str | int | float):
        raise InputError("an id must be a string or a number")
    if len(text := str(value).strip()) > limits.ID_CHARACTERS:
        raise limits.exceeded(limits.ID_CHARACTERS, "characters an id")
    return text if text.isascii() else clean(text)


def _labels(metadata: Mapping[str, object]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for name, value in metadata.items():
        if isinstance(value, list) and all(isinstance(tag, str) for tag in value):
            value = ",".join(value)
        if isinstance(value, str | int | float) and len(labels) < limits.METADATA_KEYS:
            text = str(value).lower() if isinstance(value, bool) else str(value).strip()
            if text and max(len(str(name)), len(text)) <= limits.METADATA_CHARACTERS:
                labels[clean(str(name))] = clean(text)
    return labels
