"""The index: one immutable LanceDB table for each version of a catalogue, searched in memory."""

import uuid
from pathlib import Path

import numpy as np
import pyarrow as pa

from facetscore.catalogue.builtin import label
from facetscore.catalogue.model import Catalogue
from facetscore.embedding import Embedder, Vectors, unit
from facetscore.errors import NotFoundError
from facetscore.routing.tables import Tables, from_column, to_column
from facetscore.routing.vector_store import VectorStore

# Products this small stay on one BLAS thread. The others would spin afterwards and starve the embedder.
BLOCK = 32


class Index:
    """What routing needs of each facet, a row a facet."""

    def __init__(self, version: str, rows: pa.Table) -> None:
        self.version = version
        self.ids: list[str] = rows["id"].to_pylist()
        self.speakers, self.priorities, self.gates = (
            np.array(rows[column].to_pylist()) for column in ("speaker", "priority", "gate")
        )
        self.vectors = from_column(rows["vector"].combine_chunks())

    def similarity(self, queries: Vectors) -> Vectors:
        """Each facet's similarity to the query nearest it. Exact: every row is compared."""
        whole, rest = np.split(self.vectors, [len(self.ids) // BLOCK * BLOCK])
        blocks = whole.reshape(-1, BLOCK, whole.shape[1]).transpose(0, 2, 1)
        return np.concatenate([(queries @ blocks).max(axis=1).ravel(), (queries @ rest.T).max(axis=0)])


def build_index(uri: str, catalogue: Catalogue, embedder: Embedder) -> Index:
    """The index of this catalogue, built unless it is already there."""
    tables, name = Tables(uri), _table_name(catalogue.version, embedder)
    # A folder also gets a plain copy of the table, which spares a command the import of lancedb.
    copy = None if "://" in uri else Path(uri, f"{name}.arrow").expanduser()
    with tables.reporting():
        if copy and copy.exists():
            return Index(catalogue.version, pa.ipc.open_file(pa.memory_map(str(copy))).read_all())
        if (rows := _read(tables, name)) is None:
            rows = _rows(catalogue, VectorStore(uri, embedder))
            tables.write(name, rows)
        if copy:
            _save(rows, copy)
    return Index(catalogue.version, rows)


def open_index(uri: str, version: str, embedder: Embedder) -> Index:
    """A version that is already built. Writes nothing."""
    if (rows := _read(Tables(uri), _table_name(version, embedder))) is None:
        raise NotFoundError(f"{uri} has no index {version} for {embedder.model}; build that catalogue again")
    return Index(version, rows)


def _table_name(version: str, embedder: Embedder) -> str:
    return f"facets-v1-{version}-{embedder.fingerprint}"


def _read(tables: Tables, name: str) -> pa.Table | None:
    batches = list(tables.read(name))
    return pa.Table.from_batches(batches) if batches else None


def _rows(catalogue: Catalogue, store: VectorStore) -> pa.Table:
    """A facet's vector is the mean of its label's and its examples'."""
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
            "vector": to_column(vectors),
        }
    )


def _save(rows: pa.Table, path: Path) -> None:
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with pa.ipc.new_file(str(draft), rows.schema) as writer:
        writer.write_table(rows.combine_chunks())
    draft.replace(path)
