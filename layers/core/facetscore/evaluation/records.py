"""The records of a user's labelled file, be it JSON or a table."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from facetscore.conversations.json_records import json_records
from facetscore.errors import InputError

TABLES = (".csv", ".tsv")

ReadTable = Callable[[BinaryIO, str], Iterator[tuple[int, dict[str, Any]]]]


def records(path: Path, read_table: ReadTable) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record after where it is in the file. The first fault ends it: figures need every row."""
    try:
        with path.open("rb") as stream:
            if path.suffix.lower() in TABLES:
                yield from ((f"line {line}", record) for line, record in read_table(stream, str(path)))
                return
            for where, record in json_records(stream, lambda item: False):
                if not isinstance(record, dict):
                    cause = record if isinstance(record, InputError) else "expected a JSON object"
                    raise InputError(f"{path}, {where}: {str(cause).partition('; skipped')[0]}")
                yield where, record
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def cause_of(error: ValidationError) -> str:
    problem = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, problem["loc"])), problem["msg"])))
