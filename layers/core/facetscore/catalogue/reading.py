"""A user's CSV as rows of the cells that they filled in, cleaned and checked."""

import difflib
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from facetscore import tabular
from facetscore.catalogue.builtin import ANCHORS, COLUMNS, NONE, Row, gate_ids
from facetscore.catalogue.names import clean_name, slug
from facetscore.errors import InputError, LimitError

MAX_FACETS = 100_000
MAX_NAME = 200
MAX_CELL = 2000

# A pasted code fence, a comment, and the line that tells Excel the separator.
_NOT_DATA = re.compile(r"```|# |sep=.?$")
_ALIASES = {
    **dict.fromkeys(("facet", "facets", "names", "facet_name", "facet_names", "trait", "traits"), "name"),
    **{
        f"{word}{gap}{level}": anchor
        for level, anchor in enumerate(ANCHORS, 1)
        for word in ("anchor", "level", "score")
        for gap in ("", "_")
    },
    "facet_id": "id",
    "description": "definition",
    "role": "speaker",
    "example": "examples",
}
_SYNONYMS = {
    "neither": "neutral",
    "customer": "user",
    "human": "user",
    "agent": "assistant",
    "bot": "assistant",
}


def read_rows(stream: BinaryIO, name: str) -> list[Row]:
    """Every row has a `name`, an `id` or both. Of rows that repeat a name, the first is kept."""
    choices = {
        "speaker": ["user", "assistant", "both"],
        "direction": ["good", "bad", "neutral"],
        "kind": ["presence", "quality"],
        "priority": ["pinned", "core", NONE],
        "gate": [*gate_ids(), NONE],
    }
    kept: dict[tuple[str, str], Row] = {}
    lines_of_ids: dict[str, int] = {}
    for line, cells in named_cells(stream, name):
        place = f"{name}: line {line}"
        row = _cleaned(cells, choices, place)
        identity = (row.get("name", "").casefold(), row.get("id", ""))
        if not any(identity) or (len(row) == 1 and identity[1].isdecimal()):  # a row's number is no name
            if row:
                raise InputError(f"{place}: the facet has no name; give it one or delete the row")
        elif identity not in kept:
            if "id" in row and (first := lines_of_ids.setdefault(row["id"], line)) != line:
                raise InputError(f"{place}: its id is already used on line {first}; change one of them")
            kept[identity] = row
        if len(kept) > MAX_FACETS:
            raise LimitError(f"{name}: over the limit of {MAX_FACETS:,} facets")
    if not kept:
        raise InputError(f"{name}: no facets; list one name a line")
    return list(kept.values())


def _column(cell: str) -> str:
    return _ALIASES.get(key := tabular.key(cell), key)


def _is_header(cells: list[str]) -> bool:
    columns = {_column(cell) for cell in cells if cell.strip()}
    known = columns.intersection(COLUMNS)
    return "name" in known or ("id" in known and len(known) > 1) or columns == {"id"}


def _is_header_anywhere(cells: list[str]) -> bool:
    """Further down a list, `Id` is the facet that goes with Ego."""
    return _is_header(cells) and "".join(cells).strip() != "Id"


def named_cells(stream: BinaryIO, name: str) -> Iterator[tuple[int, Row]]:
    rows: Iterator[tuple[int, list[str]]]
    rows = (row for row in tabular.rows(stream, name, _is_header_anywhere) if not _NOT_DATA.match(row[1][0]))
    line, first = next(rows, (0, []))
    if _is_header(first):
        columns = _columns(first, f"{name}: line {line}")
    else:
        columns, rows = ["name"], chain([(line, first)], rows)
    for line, cells in rows:
        if cells == first and _is_header(cells):
            continue
        if list(filter(None, columns)) == ["name"] and not columns.index("name"):
            yield line, {"name": _only_name(cells, f"{name}: line {line}")}
        elif any(map(str.strip, cells[len(columns) :])):
            raise InputError(f"{name}: line {line}: more cells than the header; quote cells that hold commas")
        else:
            yield (
                line,
                {column: cell for column, cell in zip(columns, cells, strict=False) if column in COLUMNS},
            )


def _columns(header: list[str], place: str) -> list[str]:
    """A column that is none of ours is the user's own business, unless it looks like a slip."""
    columns = [_column(cell) for cell in header]
    for column in columns:
        if column in COLUMNS and columns.count(column) > 1:
            raise InputError(f"{place}: two columns give the {column}; delete or rename one")
        if column not in COLUMNS and (meant := difflib.get_close_matches(column, COLUMNS, 1, 0.85)):
            raise InputError(f"{place}: no column is called {column!r}; rename it, to {meant[0]!r} if meant")
    return columns


def _only_name(cells: list[str], place: str) -> str:
    filled = [cell for cell in cells if cell.strip()]
    if len(filled) > 1 and re.fullmatch(r"\d+\.?", filled[0]):
        del filled[0]  # a column of row numbers
    # An editor leaves `Calm, even under pressure` unquoted.
    if not all(cell.startswith(" ") for cell in filled[1:]):
        raise InputError(f"{place}: several columns need a header that names each, such as name,definition")
    return ",".join(filled)


def _cleaned(cells: Row, choices: dict[str, list[str]], place: str) -> Row:
    row = {}
    for column, cell in cells.items():
        limit = MAX_NAME if column in ("id", "name", "category") else MAX_CELL
        if len(cell.strip()) > limit:
            raise LimitError(f"{place}: the {column} is over the limit of {limit:,} characters")
        if re.search("[\x00-\x08\x0e-\x1b\x7f]", cell):
            raise InputError(f"{place}: the {column} holds control characters; save the file as CSV in UTF-8")
        if not (text := clean_name(cell) if column == "name" else " ".join(cell.split())):
            continue
        if column in choices:
            text = _SYNONYMS.get(text.casefold(), text.casefold())
            if text not in choices[column]:
                raise InputError(f"{place}: the {column} must be one of {', '.join(choices[column])}")
        row[column] = slug(text) if column == "id" else tabular.key(text) if column == "category" else text
    return row
