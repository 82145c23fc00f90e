"""Reads labelled turns from JSON Lines or CSV."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator
from pydantic_core import from_json

from facetscore import tabular
from facetscore.conversations.model import Conversation, Turn
from facetscore.errors import InputError
from facetscore.scoring.excerpt import Excerpt, excerpts

_TEXT_COLUMNS = ("text", "content", "message", "response")
_PLAIN_COLUMNS = ("id", "group", "context", "weight")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


class Row(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str
    group: str
    turns: tuple[Turn, ...]
    # None where the label is about the whole conversation; its last turn is then judged.
    target: int | None = None
    context: str | None = None
    labels: dict[str, FiniteFloat]
    votes: dict[str, list[float]] = {}
    spans: dict[str, list[tuple[int, int]]] = {}
    # How many turns of real traffic the row stands for: 1 / its chance of being sampled.
    weight: Annotated[FiniteFloat, Field(gt=0)] = 1

    @model_validator(mode="after")
    def _target_exists(self) -> "Row":
        if not 0 <= self.index < len(self.turns):
            raise ValueError("target is not one of the turns")
        return self

    @property
    def index(self) -> int:
        return len(self.turns) - 1 if self.target is None else self.target

    @property
    def excerpt(self) -> Excerpt:
        conversation = Conversation(id=self.id, turns=self.turns[: self.index + 1], context=self.context)
        return next(excerpts(conversation, "last"))


class LabelInfo(BaseModel, frozen=True):
    kind: Literal["binary", "graded"]
    scale: tuple[float, float]

    def share(self, value: float) -> float:
        """Where a value lies on the scale, from 0 to 1."""
        low, high = self.scale
        return min(max((value - low) / (high - low), 0), 1) if high > low else 1


class _Meta(BaseModel):
    labels: dict[str, LabelInfo] = {}
    credit: str | None = None
    licence: str | None = None


class LabelledSet(BaseModel, frozen=True):
    name: str
    rows: tuple[Row, ...]
    labels: dict[str, LabelInfo]
    credit: str | None = None


def read_labelled(path: Path) -> LabelledSet:
    """Read a set, with each label's kind and scale from `<name>.meta.json` or else from its values."""
    place = str(path)
    try:
        rows = []
        for line, record in _csv(path) if path.suffix.lower() in (".csv", ".tsv") else _jsonl(path):
            place = f"{path}, line {line}"
            if isinstance(record, bytes):
                record = from_json(record)
            if not isinstance(record, dict):
                raise ValueError("expected an object with turns and labels")
            row_id = record.get("id", f"{path.stem}-{line}")
            rows.append(Row.model_validate({"id": row_id, "group": row_id, **record}))
        meta_path = path.with_suffix(".meta.json")
        place = str(meta_path)
        meta = _Meta.model_validate_json(meta_path.read_bytes()) if meta_path.exists() else _Meta()
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{place}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None
    names = dict.fromkeys(name for row in rows for name in row.labels)
    if not names:
        raise InputError(f"{path}: no labels; give each row a label named after a facet")
    labels = {n: meta.labels.get(n) or _guess([r.labels[n] for r in rows if n in r.labels]) for n in names}
    credit = ", ".join(filter(None, (meta.credit, meta.licence))) or None
    return LabelledSet(name=path.stem, rows=tuple(rows), labels=labels, credit=credit)


def _guess(values: list[float]) -> LabelInfo:
    low, high = min(values), max(values)
    if low >= 0 and high <= 1:
        return LabelInfo(kind="binary", scale=(0, 1))
    return LabelInfo(kind="graded", scale=(1, 5) if low >= 1 and high <= 5 else (low, high))


def _jsonl(path: Path) -> Iterator[tuple[int, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from ((number, line.encode()) for number, line in enumerate(lines, 1) if line.strip())


def _csv(path: Path) -> Iterator[tuple[int, Any]]:
    """A row a turn: a text column, and a column for each facet. `prompt` is the turn before it."""

    def is_header(cells: list[str]) -> bool:
        return len(cells) > 1 and any(tabular.key(cell) in _TEXT_COLUMNS for cell in cells)

    with path.open("rb") as stream:
        rows = tabular.rows(stream, str(path), is_header)
        _, header = next(rows, (0, []))
        if not is_header(header):
            raise InputError(f"{path}: no header; name one column `text` and the others after facets")
        names = [tabular.key(cell) for cell in header]
        text_column = next(name for name in _TEXT_COLUMNS if name in names)
        table = [
            (line, {name: cell for name, cell in zip(names, values, strict=False) if name and cell.strip()})
            for line, values in rows
        ]
    # A column with no number in it, such as remarks, is not a label.
    labels = {name for _, cells in table for name, cell in cells.items() if _NUMBER.fullmatch(_value(cell))}
    for line, cells in table:
        if text_column not in cells:
            raise InputError(f"{path}, line {line}: `{text_column}` is empty; fill it in or delete the row")
        record: dict[str, Any] = {name: cells.pop(name) for name in _PLAIN_COLUMNS if name in cells}
        earlier = [{"role": "user", "content": cells.pop("prompt")}] if "prompt" in cells else []
        role = cells.pop("role", "assistant" if earlier else "user").strip().lower()
        record["turns"] = [*earlier, {"role": role, "content": cells.pop(text_column)}]
        record["labels"] = {n.replace("_", "-"): _value(cell) for n, cell in cells.items() if n in labels}
        yield line, record


def _value(cell: str) -> str:
    return _WORDS.get(cell.strip().lower(), cell.strip().replace(",", "."))
