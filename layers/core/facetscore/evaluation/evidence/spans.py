"""Reads spans: a labelled file, any extractor's output in the same form, or our own scores."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from facetscore.errors import InputError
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


_LINE: TypeAdapter[_Marked | Score] = TypeAdapter(_Marked | Score)


def read_spans(path: Path) -> dict[str, list[Span]]:
    """Spans by item. Words that several facets quote count once."""
    items: dict[str, dict[str, Span]] = {}
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', 'not UTF-8 text')}") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            item, spans = _parse(line, f"{path}, line {number}")
            known = items.setdefault(item, {})
            known |= {span.text: span for span in spans if span.text not in known}
    return {item: list(spans.values()) for item, spans in items.items()}


def _parse(line: str, place: str) -> tuple[str, list[Span]]:
    try:
        record = _LINE.validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"][1:]))
        raise InputError(
            f"{place}: expected a score, or an id and its evidence ({field}: {problem['msg']})"
        ) from None
    if isinstance(record, _Marked):
        return record.id, record.evidence
    if not (quote := record.evidence):
        return record.conversation_id, []
    return record.conversation_id, [
        Span(text=quote.text, polarity=quote.polarity, intensity=_INTENSITY.get(record.score))
    ]
