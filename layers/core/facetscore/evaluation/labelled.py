"""Reads labelled turns from JSON Lines or CSV."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, field_validator, model_validator

from facetscore.conversations.model import Conversation, Turn
from facetscore.conversations.speakers import ROLES
from facetscore.errors import InputError
from facetscore.evaluation.labelled_table import labelled_table
from facetscore.evaluation.records import cause_of, records
from facetscore.scoring.excerpt import Excerpt, excerpts
from facetscore.tabular import key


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

    @field_validator("turns", mode="before")
    @classmethod
    def _speakers_as_roles(cls, turns: Any) -> Any:
        def with_role(turn: Any) -> Any:
            named = isinstance(turn, dict) and isinstance(turn.get("role"), str)
            return turn | {"role": ROLES.get(key(turn["role"]))} if named else turn

        return list(map(with_role, turns)) if isinstance(turns, list) else turns

    @field_validator("labels", mode="before")
    @classmethod
    def _without_blanks(cls, labels: Any) -> Any:
        return {k: v for k, v in labels.items() if v is not None} if isinstance(labels, dict) else labels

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
    rows = list(_rows(path))
    meta = _meta(path.with_suffix(".meta.json"))
    names = dict.fromkeys(name for row in rows for name in row.labels)
    if not names:
        raise InputError(f"{path}: no labels; give each row a label named after a facet")
    labels = {n: meta.labels.get(n) or _guess([r.labels[n] for r in rows if n in r.labels]) for n in names}
    credit = ", ".join(filter(None, (meta.credit, meta.licence))) or None
    return LabelledSet(name=path.stem, rows=tuple(rows), labels=labels, credit=credit)


def _rows(path: Path) -> Iterator[Row]:
    first_with: dict[str, Row] = {}
    for where, record in records(path, labelled_table):
        row_id = record.get("id", "-".join([path.stem, *re.findall(r"\d+", where)]))
        try:
            row = Row.model_validate({"id": row_id, "group": row_id, **record})
        except ValidationError as error:
            raise InputError(f"{path}, {where}: {cause_of(error)}") from None
        # Readings are kept by id, so one turn's would be replayed for the other.
        first = first_with.setdefault(row.id, row)
        if (first.turns, first.index) != (row.turns, row.index):
            raise InputError(
                f"{path}, {where}: another turn has this id; if it names a conversation, call it `group`"
            )
        yield row


def _meta(path: Path) -> _Meta:
    try:
        return _Meta.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except FileNotFoundError:
        return _Meta()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        raise InputError(f"{path}: {cause_of(error)}") from None


def _guess(values: list[float]) -> LabelInfo:
    low, high = min(values), max(values)
    if low >= 0 and high <= 1:
        return LabelInfo(kind="binary", scale=(0, 1))
    return LabelInfo(kind="graded", scale=(1, 5) if low >= 1 and high <= 5 else (low, high))
