"""Labels in a CSV: a row a turn, with a text column and a column for each facet."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, BinaryIO

from facetscore import tabular
from facetscore.catalogue.builtin import builtin_rows
from facetscore.errors import InputError

_TEXT_COLUMNS = ("text", "content", "message", "response")
_PLAIN_COLUMNS = ("id", "group", "context")
_NUMBER = re.compile(r"[-+]?(\d*\.?\d+|\d+\.)(e[-+]?\d+)?")
_WORDS = {
    **dict.fromkeys(("yes", "y", "true"), "1"),
    **dict.fromkeys(("no", "n", "false"), "0"),
    # How R, pandas, spreadsheets and people say that there is no label.
    **dict.fromkeys(("na", "n/a", "#n/a", "nan", "null", "-"), ""),
}


def labelled_table(stream: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row as its JSON record would be. `prompt` is the turn before the text."""
    names, rows = tabular.table(
        stream, name, _is_header, "name one column `text` and the others after facets"
    )
    text_column = next(column for column in _TEXT_COLUMNS if column in names)
    table = list(rows)
    # A column with no number in it, such as remarks, is not a label, unless it has a facet's name.
    labels = {
        column: column.replace("_", "-")
        for column in names
        if column not in (text_column, *_PLAIN_COLUMNS, "prompt", "role", "weight")
        if column.replace("_", "-") in builtin_rows()
        or any(_NUMBER.fullmatch(_value(cells.get(column, ""))) for _, cells in table)
    }
    for line, cells in table:
        if text_column not in cells:
            raise InputError(f"{name}, line {line}: `{text_column}` is empty; fill it in or delete the row")
        record: dict[str, Any] = {
            column: cells[column].strip() for column in _PLAIN_COLUMNS if column in cells
        }
        earlier = [{"role": "user", "content": cells["prompt"]}] if "prompt" in cells else []
        role = cells.get("role", "assistant" if earlier else "user")
        record["turns"] = [*earlier, {"role": role, "content": cells[text_column]}]
        record["labels"] = {label: _value(cells.get(column, "")) or None for column, label in labels.items()}
        record["weight"] = _value(cells.get("weight", "1"))
        yield line, record


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and any(tabular.key(cell) in _TEXT_COLUMNS for cell in cells)


def _value(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().lower()
    return _WORDS.get(text, text.replace(",", "."))
