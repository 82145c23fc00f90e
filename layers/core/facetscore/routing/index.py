"""The index: one immutable LanceDB table for each version of a catalogue, searched in memory."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from facetscore.catalogue.builtin import label
from facetscore.catalogue.model import Catalogue, Facet
from facetscore.embedding import Embedder, unit
from facetscore.errors import NotFoundError
from facetscore.routing.tables import Tables, from_column, to_column
from facetscore.routing.vector_store import VectorStore


class Index:
    def __init__(self, version: str, rows: pa.Table) -> None:
        self.version = version
        self._rows = rows
        self.ids: list[str] = rows["id"].to_pylist()
        self.speakers, self.priorities, self.gates = (
            np.array(rows[column].to_pylist()) for column in ("speaker", "priority", "gate")
        )
        self.vectors = from_column(rows["vector"].combine_chunks())

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(facets=tuple(map(Facet.model_validate_json, self._rows["facet"].to_pylist())))


def build_index(uri: str, catalogue: Catalogue, embedder: Embedder) -> Index:
    """The index of this catalogue, built unless it is already there."""
    try:
        return open_index(uri, catalogue.version, embedder)
    except NotFoundError:
        rows = _rows(catalogue, VectorStore(uri, embedder))
    Tables(uri).create(_table_name(catalogue.version, embedder), rows)
    return Index(catalogue.version, rows)


def open_index(uri: str, version: str, embedder: Embedder) -> Index:
    table = Tables(uri).open(_table_name(version, embedder))
    if table is None:
        raise NotFoundError(
            f"{uri} has no index {version} for {embedder.model}; run `facetscore facets build`"
        )
    return Index(version, table.to_arrow())


def _table_name(version: str, embedder: Embedder) -> str:
    return f"facets-v0-{version}-{embedder.fingerprint}"


def _rows(catalogue: Catalogue, store: VectorStore) -> pa.Table:
    facets = catalogue.facets
    texts = [(label(facet.name, facet.definition), *facet.examples) for facet in facets]
    starts = np.cumsum([0, *map(len, texts[:-1])])
    vectors = unit(np.add.reduceat(store.embed([text for own in texts for text in own]), starts))
    return pa.table(
        {
            "id": [facet.id for facet in facets],
            "speaker": [facet.speaker for facet in facets],
            "priority": [facet.priority or "" for facet in facets],
            "gate": [facet.gate or "" for facet in facets],
            "facet": [facet.model_dump_json() for facet in facets],
            "vector": to_column(vectors),
        }
    )
