"""CSV and TSV. Each row becomes a record, so a table can hold any format that has flat records."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from facetscore.conversations.columns import find_columns, unknown_columns
from facetscore.conversations.options import ReadOptions
from facetscore.conversations.speakers import is_name
from facetscore.errors import InputError
from facetscore.tabular import DELIMITERS, HEADER_LINES, Header, find_header, key, rows_from

# A first row with one of these is data, whose text no message may show.
_SPEAKERS = ("user", "assistant", "system", "customer", "agent", "human", "bot")


def header_in(lines: Sequence[str], options: ReadOptions) -> Header | None:
    def is_header(cells: list[str]) -> bool:
        keys = [key(cell) for cell in cells if is_name(cell)]
        return len(keys) > 1 and ("messages" in keys or find_columns(keys, options) is not None)

    return find_header(lines[:HEADER_LINES], is_header)


def records(lines: Iterable[str], header: Header, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    rows = rows_from(lines, header)
    line, titles = next(rows)
    names = ["messages" if key(title) == "messages" else title.strip() for title in titles]
    keys = [key(name) for name in names]
    used = (find_columns(keys, options) or {}).values()
    if twice := next((name for name in used if keys.count(name) > 1), None):
        raise InputError(f"line {line}: two columns are called {twice!r}")
    # Text under no header is the tail of a cell that an unquoted delimiter has split.
    width = max(at for at, name in enumerate(names, 1) if name)
    needed = max((keys.index(name) + 1 for name in used), default=0)
    for line, cells in rows:
        if any(map(str.strip, cells[width:])) or len(cells) < needed:
            cause = (
                f"{len(cells)} cells under {width} headers; quote any cell that holds {header.delimiter!r}"
            )
            yield f"line {line}", InputError(f"{cause} or a line break")
        elif cells != titles:
            cells += [""] * (width - len(cells))
            yield f"line {line}", {name: cell for name, cell in zip(names, cells, strict=False) if key(name)}


def looks_like_one(lines: Sequence[str]) -> bool:
    return len(lines) > 1 and any(d in lines[0] and d in lines[1] for d in DELIMITERS) and ":" not in lines[0]


def no_header(lines: Sequence[str], options: ReadOptions) -> InputError:
    def is_titles(cells: list[str]) -> bool:
        return sum(bool(key(cell)) for cell in cells) > 1

    if header := find_header(lines[:HEADER_LINES], is_titles):
        line, cells = next(rows_from(lines, header))
        if all(is_name(cell) and key(cell) not in _SPEAKERS for cell in cells):
            return InputError(f"line {line}: {unknown_columns(cells, options)}")
    return InputError("line 1: no header row; add one such as conversation_id,role,text or prompt,response")
