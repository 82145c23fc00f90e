"""Faults in a catalogue that still loads: duplicates, broken rubrics, things that text cannot show."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, compress
from typing import Literal, NamedTuple

import numpy as np

from facetscore.catalogue.builtin import ANCHORS, Row, known_names, label, stock_definition
from facetscore.catalogue.ordering import Choose, falling
from facetscore.embedding import Embeds, Vectors

# Similarities. No two of our own facets pass 0.78.
ALIKE = 0.82
MEASURED = 0.45
BLOCK = 512

# Words that place an anchor on its scale, lowest first. "No mistakes" may top a quality, so each has its own.
_STRENGTHS = {
    "presence": (
        r"^(no|not|none|nothing|never|absent|does not)\b",
        r"\b(slight|mild|faint|hint|trace|rare|barely|low\b|a little|in passing)",
        r"\b(moderate|clear|sometimes)",
        r"\b(strong|high|often|frequent|serious)",
        r"\b(extreme|overwhelm|utter|severe|intense|constant|always|very high)",
    ),
    "quality": (
        r"\b(very (low|poor)|terrible)\b",
        r"\b(low|poor|weak|barely)\b",
        r"\b(moderate|adequate|average)\b",
        r"\b(good|high)\b",
        r"\b(very (good|high)|excellent|flawless|perfect)\b",
    ),
}
_SPOKEN_OF = re.compile(r"\b(report|mention|say|stat(es|ed|ing)\b|talk|describ|discuss|ask)", re.IGNORECASE)


class Finding(NamedTuple):
    facet: str
    problem: Literal["near-duplicate", "missing-anchors", "unordered-anchors", "not-in-text"]
    detail: str


def check(rows: Sequence[Row], embedder: Embeds) -> list[Finding]:
    names = embedder.embed([row["name"] for row in rows])
    labels = embedder.embed([label(row["name"], row["definition"]) for row in rows])
    return [
        *_duplicates(rows, names, labels),
        *(finding for row in rows if (finding := anchor_fault(row))),
        *_unobservable(rows, names, embedder),
    ]


def reversed_rubrics(rows: Sequence[Row], choose: Choose) -> Iterator[Finding]:
    """Scales that the judge reads as falling, among those that their wording lets pass."""
    written = [row for row in rows if row.get(ANCHORS[0]) and not anchor_fault(row)]
    for row in compress(written, falling(written, choose)):
        detail = (
            f"anchor 1 ({row['anchor_1']}) shows more of the facet than anchor 5 ({row['anchor_5']}), "
            "says the judge; reverse them"
        )
        yield Finding(row["id"], "unordered-anchors", detail)


def _duplicates(rows: Sequence[Row], names: Vectors, labels: Vectors) -> Iterator[Finding]:
    """Like names count unless both facets have definitions, which then decide."""
    defined = [row["definition"] != stock_definition(row["name"]) for row in rows]
    twins = {at: twin for at, twin in _twins(names).items() if not (defined[at] and defined[twin])}
    twins |= _twins(labels)
    first_with: dict[str, int] = {}
    for at, row in enumerate(rows):
        same_words = [
            first_with.setdefault(row[c].casefold(), at) for c in ("name", "definition", "question")
        ]
        if (twin := min(twins.get(at, at), *same_words)) != at:
            yield Finding(row["id"], "near-duplicate", f"reads like {rows[twin]['id']}; merge or reword them")


def _twins(vectors: Vectors) -> dict[int, int]:
    """For each row, the earlier row most like it, if alike enough."""
    twins = {}
    for start in range(0, len(vectors), BLOCK):
        alike = vectors[start : start + BLOCK] @ vectors[: start + BLOCK].T
        alike[:, start:] = np.tril(alike[:, start:], -1)
        for at in np.flatnonzero(alike.max(axis=1) >= ALIKE):
            twins[start + int(at)] = int(alike[at].argmax())
    return twins


def anchor_fault(row: Row) -> Finding | None:
    anchors = [row.get(column, "") for column in ANCHORS]
    if not any(anchors) and row.get("priority") != "pinned":
        return None
    if blank := [column for column in ANCHORS if not row.get(column)]:
        return Finding(
            row["id"], "missing-anchors", f"write {', '.join(blank)}; a template stands in for now"
        )
    for (low, lower), (high, higher) in combinations(enumerate(anchors, 1), 2):
        if lower.casefold() == higher.casefold() or _outranks(lower, higher, _STRENGTHS[row["kind"]]):
            detail = f"anchor {high} ({higher}) should show more of the facet than anchor {low} ({lower})"
            return Finding(row["id"], "unordered-anchors", detail)
    return None


def _outranks(first: str, second: str, strengths: Sequence[str]) -> bool:
    numbers = [
        int(found[1]) for text in (first, second) if (found := re.match(r"\(?([1-5]) ?[-.:)=] ", text))
    ]
    if len(numbers) == 2:
        return numbers[0] > numbers[1]
    firsts, seconds = (
        [n for n, words in enumerate(strengths) if re.search(words, t.lower())] for t in (first, second)
    )
    return bool(firsts and seconds) and min(firsts) > max(seconds)


def _unobservable(rows: Sequence[Row], names: Vectors, embedder: Embeds) -> Iterator[Finding]:
    """Facets whose nearest known name needs an instrument or eyes."""
    known = known_names()
    alike = names @ embedder.embed([row["name"] for row in known]).T
    measured = np.array([row.get("in_text") == "no" for row in known])
    for at in np.flatnonzero(measured[alike.argmax(axis=1)] & (alike.max(axis=1) >= MEASURED)).tolist():
        if not _SPOKEN_OF.search(label(rows[at]["name"], rows[at]["definition"])):
            detail = "is measured or seen, so text cannot show it; score whether the speaker reports it"
            yield Finding(rows[at]["id"], "not-in-text", detail)
