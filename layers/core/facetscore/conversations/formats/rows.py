"""Flat records, from a table or from JSON: one a turn, or one a prompt and its response."""

from functools import lru_cache
from typing import Any, NamedTuple

from facetscore.conversations.blocks import plain, said
from facetscore.conversations.columns import find_columns, unknown_columns
from facetscore.conversations.draft import Draft, identifier
from facetscore.conversations.messages import speaker_of
from facetscore.conversations.options import DEFAULTS, ReadOptions
from facetscore.conversations.times import moment
from facetscore.errors import InputError
from facetscore.tabular import key


class Row(NamedTuple):
    """A part of a conversation, whose other parts may be anywhere in the file."""

    conversation: str
    # The column that `conversation` came from may hold the ids of messages.
    guessed: bool
    # Speakers and their texts.
    said: list[tuple[str, str]]
    time: object
    order: int | None
    others: dict[str, object]


@lru_cache(maxsize=64)
def _layout(names: tuple[str, ...], options: ReadOptions) -> tuple[list[str], dict[str, str] | None]:
    keys = [key(name) for name in names]
    return keys, find_columns(keys, options)


def names_conversation(record: Any) -> bool:
    return isinstance(record, dict) and "conversation" in (_layout(tuple(record), DEFAULTS)[1] or {})


def is_bare_message(record: Any) -> bool:
    """Whether this is a message that only its place in a list ties to a conversation."""
    return speaker_of(record) is not None and not names_conversation(record) and "messages" not in record


def read(record: dict[str, Any], options: ReadOptions) -> Draft | Row:
    keys, columns = _layout(tuple(record), options)
    if columns is None:
        raise unknown_columns(list(record), options)
    others = {
        name: value for name, value in zip(keys, record.values(), strict=True) if value not in (None, "")
    }
    cells = {field: others.pop(name, None) for field, name in columns.items()}
    messages = said("system", plain(cells.get("context")))
    if "role" in columns:
        speaker = "" if cells["role"] is None else str(cells["role"]).strip()
        messages += said(speaker, cells["text"])
        if not speaker and cells["text"]:
            raise InputError(f"the column {columns['role']!r} is empty")
    else:
        # Alpaca's layout splits the prompt in two.
        rest = others.pop("input", None) if columns["prompt"] == "instruction" else None
        messages += said("user", [plain(cells["prompt"]), plain(rest)]) + said(
            "assistant", plain(cells["response"])
        )
        if "conversation" not in columns:
            time = moment(cells.get("timestamp"))
            return Draft([message._replace(time=time) for message in messages], cells.get("id"), others)
    name = identifier(cells.get("conversation", cells.get("id")))
    if not name and "conversation" in columns:
        raise InputError(f"the column {columns['conversation']!r} is empty; fill it on every row")
    order = str(cells.get("order")).strip().removesuffix(".0")
    number = int(order) if order.isdecimal() else None
    return Row(name, "id" in columns, [m[:2] for m in messages], cells.get("timestamp"), number, others)
