"""A catalogue from a user's CSV, alone or on top of ours."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from facetscore.catalogue.builtin import (
    Row,
    builtin_catalogue,
    builtin_rows,
    stock_definition,
    template,
    to_facet,
)
from facetscore.catalogue.model import Catalogue
from facetscore.catalogue.names import in_sentence, slug
from facetscore.catalogue.reading import read_rows
from facetscore.errors import InputError

if TYPE_CHECKING:
    from facetscore.embedding import Embeds

__all__ = ["builtin_catalogue", "load_catalogue", "load_rows", "parse_catalogue"]

# Someone who writes a few facets wants them found, so they rank with our core ones. Thousands cannot all be.
FEW = 50

# Called only if something has to be inferred.
LazyEmbedder = Callable[[], "Embeds"]


def load_catalogue(facets: Path | None, add_facets: Path | None, embedder: LazyEmbedder) -> Catalogue:
    return _catalogue(load_rows(facets, add_facets, embedder))


def parse_catalogue(stream: BinaryIO, name: str, *, extend: bool, embedder: LazyEmbedder) -> Catalogue:
    return _catalogue(_laid_over(builtin_rows() if extend else {}, read_rows(stream, name), embedder))


def load_rows(facets: Path | None, add_facets: Path | None, embedder: LazyEmbedder) -> dict[str, Row]:
    """The catalogue's rows by id, complete but for the anchors that were left to a template."""
    rows = _laid_over({}, _read(facets), embedder) if facets else builtin_rows()
    return _laid_over(rows, _read(add_facets), embedder) if add_facets else rows


def _catalogue(rows: dict[str, Row]) -> Catalogue:
    return Catalogue(facets=tuple(map(to_facet, rows.values())))


def _read(path: Path) -> list[Row]:
    try:
        with path.expanduser().open("rb") as stream:
            return read_rows(stream, str(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give a CSV file of facets") from None


def _laid_over(base: dict[str, Row], given: list[Row], embedder: LazyEmbedder) -> dict[str, Row]:
    """A row that names a facet of `base` changes it. One that names a facet of ours starts from ours."""
    rows: dict[str, Row] = {}
    new = []
    for facet_id, row in _by_id(given, builtin_rows() | base).items():
        ours = builtin_rows().get(facet_id, {})
        same_meaning = row.get("definition") in (None, ours.get("definition"))
        start = base.get(facet_id, ours if same_meaning else {})
        rows[facet_id] = {"name": facet_id.replace("-", " ").capitalize()} | start | row | {"id": facet_id}
        if not start:
            new.append(rows[facet_id])
    if len(new) <= FEW:
        for row in new:
            row.setdefault("priority", "core")
    _complete(list(rows.values()), embedder)
    return base | rows


def _by_id(rows: list[Row], known: dict[str, Row]) -> dict[str, Row]:
    known_ids = {slug(row["name"]): facet_id for facet_id, row in known.items()}
    claimed = {row["id"] for row in rows if "id" in row}
    by_id: dict[str, Row] = {}
    for row in rows:
        if not (facet_id := row.get("id")):
            facet_id = stem = known_ids.get(stem := slug(row["name"]), stem)
            numbers = count(2)
            while facet_id in claimed:  # `C++` and `C#` are two facets
                facet_id = f"{stem}-{next(numbers)}"
            claimed.add(facet_id)
        by_id[facet_id] = row
    return by_id


def _complete(rows: list[Row], embedder: LazyEmbedder) -> None:
    if unfinished := [row for row in rows if not row.keys() >= {"category", "speaker", "direction", "gate"}]:
        from facetscore.catalogue.inference import infer

        for row, guess in zip(unfinished, infer(unfinished, embedder()), strict=True):
            row.update(guess | row)
    for row in rows:
        stock = template(row.setdefault("kind", "presence"), row["category"])
        row.setdefault("question", stock["question"].format(name=in_sentence(row["name"])))
        row.setdefault("definition", stock_definition(row["name"]))
