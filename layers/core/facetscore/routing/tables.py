"""LanceDB tables in a folder or on S3. lancedb takes seconds to import, so it loads on first use."""

import os
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from facetscore.embedding import Vectors


class Tables:
    def __init__(self, uri: str) -> None:
        self.uri = uri

    @cached_property
    def _database(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb

        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        options = {"endpoint": endpoint, "allow_http": "true"} if endpoint else {}
        return lancedb.connect(self.uri, storage_options=options)

    def open(self, name: str) -> Any | None:
        try:
            return self._database.open_table(name)
        except ValueError:
            return None

    def create(self, name: str, rows: pa.Table) -> bool:
        """Make a table in one commit, so that readers see all of it or nothing. False if another did first."""
        try:
            self._database.create_table(name, rows)
        except (ValueError, RuntimeError, OSError):
            if self.open(name) is None:
                raise
            return False
        return True


def to_column(vectors: Vectors) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])


def from_column(column: pa.FixedSizeListArray) -> Vectors:
    return np.asarray(column.flatten()).reshape(len(column), column.type.list_size)
