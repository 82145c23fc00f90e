"""LanceDB tables in a folder or on S3. lancedb takes seconds to import, so it loads on first use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from facetscore.embedding import Vectors
from facetscore.errors import SetupError

_LANCE_ERRORS = (ValueError, RuntimeError, OSError)


class Tables:
    def __init__(self, uri: str) -> None:
        self.uri = uri

    def read(self, name: str) -> Iterator[pa.RecordBatch]:
        """A table's rows, or none if there is no such table."""
        with self.reporting():
            if (table := self._open(name)) is not None:
                yield from table.search().to_batches()

    def write(self, name: str, rows: pa.Table, *, append: bool = False) -> None:
        """Make a table in one commit, so that readers see all of it or nothing. The first to do so wins."""
        with self.reporting():
            if self._open(name) is None:
                try:
                    self._database.create_table(name, rows)
                    return
                except _LANCE_ERRORS:
                    if self._open(name) is None:
                        raise
            if append:
                self._append(name, rows)

    def _append(self, name: str, rows: pa.Table, tries: int = 5) -> None:
        try:
            self._database.open_table(name).add(rows)
        except _LANCE_ERRORS as error:
            # A racing builder's create can land as an overwrite between our read and our commit.
            if tries == 1 or "concurrent transaction" not in str(error):
                raise
            self._append(name, rows, tries - 1)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except _LANCE_ERRORS as error:
            cause = str(error).partition("\n")[0][:200]
            raise SetupError(
                f"the index at {self.uri} cannot be used ({cause}); "
                "check the access to it, delete it if it is damaged, or set FACETSCORE_INDEX_URI"
            ) from error

    @cached_property
    def _database(self) -> Any:
        os.environ.setdefault("LANCEDB_LOG", "error")
        import lancedb

        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        options = {"endpoint": endpoint, "allow_http": "true"} if endpoint else {}
        return lancedb.connect(self.uri, storage_options=options)

    def _open(self, name: str) -> Any | None:
        try:
            return self._database.open_table(name)
        except ValueError as error:
            if "was not found" not in str(error):
                raise
            return None


def to_column(vectors: Vectors) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])


def from_column(column: pa.FixedSizeListArray) -> Vectors:
    return np.asarray(column.flatten()).reshape(len(column), column.type.list_size)
