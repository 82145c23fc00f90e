"""The data that ships in `facetscore.facets`: our facets, the rubric templates and the gates."""

import csv
import io
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from facetscore.catalogue.model import Catalogue, Facet

ANCHORS = tuple(f"anchor_{level}" for level in range(1, 6))
COLUMNS = (
    *(field for field in Facet.model_fields if field not in ("anchors", "examples")),
    *ANCHORS,
    "examples",
)

# In a user's file a blank cell means "choose for me", so "no gate" and "no priority" need a word.
NONE = "none"

Row = dict[str, str]


@cache
def shipped(path: str) -> list[Row]:
    """The rows of one CSV file of the package."""
    text = files("facetscore.facets").joinpath(path).read_text(encoding="utf-8")
    return list(csv.DictReader(io.StringIO(text)))


@cache
def builtin_rows() -> dict[str, Row]:
    """Our facets by id, as written: a blank anchor is still blank."""
    names = sorted(file.name for file in files("facetscore.facets").iterdir() if file.name.endswith(".csv"))
    return {row["id"]: row for name in names for row in shipped(name)}


@cache
def builtin_catalogue() -> Catalogue:
    return Catalogue(facets=tuple(map(to_facet, builtin_rows().values())))


def known_names() -> list[Row]:
    """Our facets, and other names that people use, each with a category, speaker, direction and gate."""
    hints = [
        hint | {"name": name} for hint in shipped("templates/hints.csv") for name in _split(hint["names"])
    ]
    return [*builtin_rows().values(), *hints]


def gate_ids() -> list[str]:
    return [row["id"] for row in shipped("routing/gates.csv")]


def _split(cell: str) -> list[str]:
    return [text for part in cell.split("|") if (text := part.strip())]


def to_facet(row: Mapping[str, str]) -> Facet:
    """A complete row as a facet. Anchors left blank come from the template of its kind and category."""
    stock = template(row["kind"], row["category"])
    return Facet.model_validate(
        {
            **row,
            **{column: None for column in ("priority", "gate") if row.get(column) in ("", NONE)},
            "anchors": [row.get(anchor) or stock[anchor] for anchor in ANCHORS],
            "examples": _split(row.get("examples", "")),
        }
    )


@cache
def template(kind: str, category: str) -> Row:
    of_kind = {row["category"]: row for row in shipped("templates/rubrics.csv") if row["kind"] == kind}
    return of_kind.get(category, of_kind["other"])


def stock_definition(name: str) -> str:
    return f"{name}, as far as the speaker's own words show it."


def label(name: str, definition: str) -> str:
    """What stands for a facet in the embedder. Stock wording would only make all facets look alike."""
    return name if definition in ("", stock_definition(name)) else f"{name}: {definition}"
