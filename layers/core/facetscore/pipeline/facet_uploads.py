"""A facet CSV sent over HTTP: how it would be read, and making it live."""

import io
from collections import defaultdict

from pydantic import BaseModel

from facetscore.catalogue.loading import parse_catalogue
from facetscore.catalogue.model import Facet
from facetscore.catalogue.names import clean_name
from facetscore.catalogue.reading import named_cells, read_rows
from facetscore.digest import digest
from facetscore.errors import LimitError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.jobs import FileJob

# What can be embedded within the gateway's time limit.
MAX_FACETS = 2000
_NAME = "body"


class Cleaned(BaseModel):
    facet: Facet
    # Its name as each row spelt it. Of several rows, the first is kept.
    written: list[str]


def preview(pipeline: Pipeline, csv: bytes) -> list[Cleaned]:
    if len(read_rows(io.BytesIO(csv), _NAME)) > MAX_FACETS:
        raise LimitError(
            f"{_NAME}: over the limit of {MAX_FACETS:,} facets; use `facetscore upload --facets`"
        )
    written = defaultdict(list)
    for _, cells in named_cells(io.BytesIO(csv), _NAME):
        written[clean_name(cells.get("name", "")).casefold()].append(cells.get("name", ""))
    catalogue = parse_catalogue(
        io.BytesIO(csv), _NAME, extend=False, embedder=lambda: pipeline.catalogues.preview_embedder
    )
    return [Cleaned(facet=facet, written=written[facet.name.casefold()]) for facet in catalogue.facets]


def upload_facets(pipeline: Pipeline, csv: bytes, *, extend: bool) -> FileJob:
    """Store it where `facetscore upload --facets` would. A file that cannot be read is refused first."""
    read_rows(io.BytesIO(csv), _NAME)
    at = now()
    key = f"{layout.ADDED_FACETS if extend else layout.FACETS}api-{digest(at)}.csv"
    file = FileJob(key=key, version=str(pipeline.store.blobs.put(key, csv)), at=at, size=len(csv))
    pipeline.notice(file)
    return file
