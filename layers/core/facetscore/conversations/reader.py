"""The one way in for conversations: files, folders, streams and decoded JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from facetscore.conversations.model import Conversation, Turn
from facetscore.conversations.options import DEFAULTS, ReadOptions
from facetscore.errors import InputError

__all__ = ["ReadOptions", "ReadProblem", "parse_conversation", "read_paths", "read_stream"]


@dataclass(frozen=True)
class ReadProblem:
    message: str

    def __str__(self) -> str:
        return self.message


def parse_conversation(data: Any, name: str, options: ReadOptions = DEFAULTS) -> Conversation:
    data = {"messages": data} if isinstance(data, list) else data
    try:
        messages = data.get("turns") or data["messages"]
        turns = tuple(Turn(**m) for m in messages if m["role"] != "system")
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{name}: not a conversation") from None
    return Conversation(
        id=data.get("id", name),
        turns=turns,
        context=data.get("context"),
        metadata=data.get("metadata", {}),
        id_scope="file" if "id" in data else "position",
    )


def read_stream(
    stream: BinaryIO, name: str, options: ReadOptions = DEFAULTS
) -> Iterator[Conversation | ReadProblem]:
    for number, line in enumerate(stream.read().splitlines(), 1):
        try:
            yield parse_conversation(json.loads(line), f"{Path(name).stem}-{number}")
        except (InputError, ValueError):
            yield ReadProblem(f"{name}: line {number}: not a conversation")


def read_paths(paths: Sequence[str], options: ReadOptions = DEFAULTS) -> Iterator[Conversation | ReadProblem]:
    for path in paths:
        with open(path, "rb") as stream:
            yield from read_stream(stream, path, options)
