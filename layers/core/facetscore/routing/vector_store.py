"""An embedder with a memory, so that a new version of a catalogue pays only for its new text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from facetscore.embedding import Embedder, Vectors
from facetscore.routing.tables import Tables, from_column, to_column


class VectorStore:
    """For the text of facets only: what it embeds is kept."""

    def __init__(self, uri: str, embedder: Embedder) -> None:
        self._tables = Tables(uri)
        self._embedder = embedder
        self._name = f"vectors-v1-{embedder.fingerprint}"

    def embed(self, texts: Sequence[str]) -> Vectors:
        known = self._recall(set(texts))
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = self._embedder.embed(new)
            self._keep(pa.table({"text": new, "vector": to_column(vectors)}))
            known.update(zip(new, vectors, strict=True))
        return np.stack([known[text] for text in texts])

    def _recall(self, wanted: set[str]) -> dict[str, Vectors]:
        table = self._tables.open(self._name)
        return {
            text: vector.copy()
            for batch in (() if table is None else table.search().to_batches())
            for text, vector in zip(batch["text"].to_pylist(), from_column(batch["vector"]), strict=True)
            if text in wanted
        }

    def _keep(self, rows: pa.Table) -> None:
        if not self._tables.create(self._name, rows) and (table := self._tables.open(self._name)) is not None:
            table.add(rows)
