"""Has a model draft the definitions and anchors that a user left out, for a person to review."""

import re
from collections.abc import Callable, Iterator, Sequence

from facetscore.catalogue.builtin import ANCHORS, Row, builtin_rows, label, stock_definition
from facetscore.catalogue.checks import anchor_fault
from facetscore.catalogue.ordering import Choose, falling

INSTRUCTION = (
    "You write rubrics for rating one chat message. Define the facet in one line, as something that the "
    "speaker's own words can show. Then describe five levels in a few words each, from 1 (none of it) to 5."
)
LEAD = "Definition:"
MAX_TOKENS = 120
BATCH = 16
_SHOWN = ("gratitude", "refusal", "clinical-figures")
_DRAFT = re.compile(r"\s*(\S.*)" + "".join(rf"\n\s*{level}[.:)] *(\S.*)" for level in range(1, 6)))


def worked_examples() -> list[tuple[str, str]]:
    """Requests with their answers, taken from our own facets."""
    return [
        (
            f"Facet: {row['name']}",
            "\n".join([f"{LEAD} {row['definition']}", *(f"{n}. {row[a]}" for n, a in enumerate(ANCHORS, 1))]),
        )
        for row in map(builtin_rows().__getitem__, _SHOWN)
    ]


def _gaps(row: Row) -> list[str]:
    """The columns that nobody has written."""
    undefined = row["definition"] == stock_definition(row["name"])
    return ["definition"] * undefined + [column for column in ANCHORS if not row.get(column)]


def enrich(rows: Sequence[Row], write: Callable[[list[str]], list[str]], choose: Choose) -> Iterator[Row]:
    """The rows with their gaps drafted. A draft that cannot be read leaves its row as it was."""
    for at in range(0, len(rows), BATCH):
        batch = rows[at : at + BATCH]
        wanting = [row for row in batch if _gaps(row)]
        requests = [f"Facet: {label(row['name'], row['definition'])}" for row in wanting]
        drafts = [
            (row, found[1].strip(), [anchor.strip() for anchor in found.groups()[1:]])
            for row, text in zip(wanting, write(requests) if requests else (), strict=True)
            if (found := _DRAFT.match(text))
        ]
        rubrics = [row | dict(zip(ANCHORS, anchors, strict=True)) for row, _, anchors in drafts]
        filled = {
            row["id"]: _filled(row, definition, anchors[::-1] if falls else anchors)
            for (row, definition, anchors), falls in zip(drafts, falling(rubrics, choose), strict=True)
        }
        yield from (filled.get(row["id"], row) for row in batch)


def _filled(row: Row, definition: str, anchors: list[str]) -> Row:
    """Anchors that are out of order even so are left to the template, which is not."""
    draft = dict(zip(("definition", *ANCHORS), (definition, *anchors), strict=True))
    whole = row | {column: draft[column] for column in _gaps(row)}
    return row | {"definition": whole["definition"]} if anchor_fault(whole) else whole
