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
        wanted = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        order = [wanted[text] for text in texts]
        vectors = np.empty((len(wanted), self._embedder.size), np.float32)
        for batch in self._tables.read(self._name):
            for text, vector in zip(batch["text"].to_pylist(), from_column(batch["vector"]), strict=True):
                if text in wanted:
                    vectors[wanted.pop(text)] = vector
        if wanted:
            vectors[list(wanted.values())] = new = self._embedder.embed(list(wanted))
            self._tables.write(
                self._name, pa.table({"text": list(wanted), "vector": to_column(new)}), append=True
            )
        return vectors[order]
