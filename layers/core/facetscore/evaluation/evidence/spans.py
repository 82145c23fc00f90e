"""Reads spans: a labelled file, any extractor's output in the same form, or our own scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from facetscore import tabular
from facetscore.errors import InputError
from facetscore.evaluation.records import cause_of, records
from facetscore.scoring.model import Score

Intensity = Literal["low", "medium", "high"]

JOURNAL = Path(__file__).parents[1] / "data" / "journal.jsonl"
_INTENSITY: dict[int | None, Intensity] = {2: "low", 3: "medium", 4: "high", 5: "high"}


class Span(BaseModel, frozen=True):
    text: str
    polarity: Literal["present", "absent"] = "present"
    intensity: Intensity | None = None


class _Marked(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    evidence: list[Span]


def read_spans(path: Path) -> dict[str, list[Span]]:
    """Spans by item. Words that several facets quote count once."""
    items: dict[str, dict[str, Span]] = {}
    for where, record in records(path, _table):
        try:
            item, spans = _spans(record)
        except ValidationError as error:
            raise InputError(
                f"{path}, {where}: expected a score, or an id and its evidence ({cause_of(error)})"
            ) from None
        known = items.setdefault(item, {})
        known |= {span.text: span for span in spans if span.text.strip() and span.text not in known}
    if not items:
        raise InputError(f"{path}: it holds no scores and no spans")
    return {item: list(spans.values()) for item, spans in items.items()}


def _table(stream: BinaryIO, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """A row a span. A row with no text is an item that has none."""
    _, rows = tabular.table(
        stream,
        name,
        lambda cells: {"id", "text"} <= set(map(tabular.key, cells)),
        "spans need the columns `id` and `text`, and scores `--format jsonl`",
    )
    for line, cells in rows:
        span = {column: tabular.key(cells[column]) for column in ("polarity", "intensity") if column in cells}
        text = cells.get("text", "").strip()
        yield line, {"id": cells.get("id", "").strip() or None, "evidence": [{"text": text, **span}]}


def _spans(record: dict[str, Any]) -> tuple[str, list[Span]]:
    if "id" in record or "conversation_id" not in record:
        marked = _Marked.model_validate(record)
        return marked.id, marked.evidence
    score = Score.model_validate(record)
    if not (quote := score.evidence):
        return score.conversation_id, []
    return score.conversation_id, [
        Span(text=quote.text, polarity=quote.polarity, intensity=_INTENSITY.get(score.score))
    ]
