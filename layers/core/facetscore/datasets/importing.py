"""Users' own prompts: JSON, JSON Lines, CSV, or text with one prompt a line."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from pydantic import ValidationError

from facetscore import tabular
from facetscore.conversations.json_records import json_records
from facetscore.datasets.fields import KNOWN_NAMES, PROMPT_NAMES, fields_of
from facetscore.datasets.items import MAX_ITEMS, Item, identified
from facetscore.errors import InputError, LimitError

MAX_FILE = 200_000_000
# An item is one record, and DynamoDB's hold 400 KB.
MAX_ITEM_BYTES = 200_000

Records = Iterator[tuple[str, Any]]

_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*[]["{])')
_TABLES = (".csv", ".tsv")
_WRAPPERS = ("prompts", "items", "questions", "data")


class Imported(NamedTuple):
    items: list[Item]
    # Columns and keys that mean nothing to us.
    unused: list[str]


def read_items(content: bytes, name: str, suffix: str, limit: int = MAX_ITEMS) -> Imported:
    """All of the file or none of it: the first bad record is an error that says where it is."""
    items: list[Item] = []
    unused: dict[str, None] = {}
    try:
        if len(content) > MAX_FILE:
            raise LimitError(f"over the limit of {MAX_FILE:,} bytes")
        for place, record in _records(content, suffix.lower()):
            if len(items) == limit:
                raise LimitError(f"over the limit of {limit:,} prompts")
            item, others = _item(place, record)
            items.append(item)
            unused |= dict.fromkeys(others)
        if not any(item.prompt.strip() for item in items):
            raise InputError("no prompts found")
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    return Imported(identified(items), list(unused))


def _item(place: str, record: Any) -> tuple[Item, list[str]]:
    try:
        if isinstance(record, InputError):
            raise record
        fields, unused = fields_of(record)
        item = Item.model_validate(fields)
        if len(item.model_dump_json().encode()) > MAX_ITEM_BYTES:
            raise LimitError(f"over the limit of {MAX_ITEM_BYTES:,} bytes an item")
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{place}: {first['loc'][0]}: {first['msg']}") from None
    except ValueError:
        raise InputError(f"{place}: its text is not valid Unicode") from None
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
    return item, unused


def _records(content: bytes, suffix: str) -> Records:
    if b"\0" in content[:1000]:
        raise InputError(f"it holds NUL bytes, so it is {tabular.NOT_UTF8}")
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(content):
        return _json(content)
    top = list(islice(tabular.text_lines(io.BytesIO(content)), tabular.HEADER_LINES))
    if header := _header(top, suffix in _TABLES):
        return _table(content, header)
    if suffix in _TABLES:
        raise InputError("no column is headed `prompt`; add a header row, or save plain lines as .txt")
    lines = enumerate(tabular.text_lines(io.BytesIO(content)), 1)
    return ((f"line {number}", line.removesuffix("\n")) for number, line in lines if line.strip())


def _header(top: list[str], is_table: bool) -> tabular.Header | None:
    def names_a_prompt(cells: list[str]) -> bool:
        return any(tabular.key(cell) in PROMPT_NAMES for cell in cells)

    def is_surely_one(cells: list[str]) -> bool:
        return names_a_prompt(cells) and sum(tabular.key(cell) in KNOWN_NAMES for cell in cells) > 1

    def may_be_one(cells: list[str]) -> bool:
        return names_a_prompt(cells) and (is_table or all(len(cell.split()) < 3 for cell in cells))

    # A title such as "Questions" may stand above the header, and a prompt may begin "Question, ...".
    first = next((at for at, line in enumerate(top) if line.strip()), 0)
    return tabular.find_header(top, is_surely_one) or tabular.find_header(
        top if is_table else top[: first + 1], may_be_one
    )


def _json(content: bytes) -> Records:
    for place, record in json_records(
        io.BytesIO(content), lambda first: isinstance(first, dict) and "role" in first
    ):
        inner = [record[key] for key in _WRAPPERS if key in record] if isinstance(record, dict) else []
        if inner and isinstance(inner[0], list) and "prompt" not in record:
            yield from ((f"{place}, item {number}", value) for number, value in enumerate(inner[0], 1))
        else:
            yield place, record


def _table(content: bytes, header: tabular.Header) -> Records:
    rows = tabular.rows_from(tabular.text_lines(io.BytesIO(content)), header)
    _, names = next(rows)
    keys = [key for key in map(tabular.key, names) if key]
    if len(set(keys)) < len(keys):
        raise InputError(f"line {header.offset + 1}: two columns have the same name")
    for line, cells in rows:
        # A spreadsheet that parts columns with semicolons leaves a lone column's commas unquoted.
        cells = [header.delimiter.join(cells)] if len(names) == 1 else cells
        if any(map(str.strip, cells[len(names) :])):
            raise InputError(
                f"line {line}: more cells than columns; put quotes around a cell that holds a separator"
            )
        if cells != names:
            yield f"line {line}", dict(zip(names, cells + [""] * len(names), strict=False))
