"""Records that hold text.

One that came of a stored conversation lies in that conversation's group, so that whatever deletes the
conversation deletes it too. Its own group then holds only a pointer.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from facetscore.datasets.model import Placed
from facetscore.pipeline import layout
from facetscore.pipeline.erasure import tidy
from facetscore.pipeline.store import Store
from facetscore.storage.batches import batches
from facetscore.storage.ports import Record

T = TypeVar("T", bound=Placed)

# However they are escaped, this many fit in a function's answer.
_PAGE_CHARACTERS = 300_000


class Rows(Generic[T]):
    def __init__(self, store: Store, group: str, kind: type[T]) -> None:
        self._store, self._group, self._kind = store, group, kind

    def put(self, rows: Mapping[str, T]) -> None:
        records = []
        for name, row in rows.items():
            data = {"json": row.model_dump_json(exclude_defaults=True)}
            if source := row.source:
                address = layout.address(source.key, "dataset", source.version, self._group, name)
                records += [Record(self._group, name, {"at": list(address)}), Record(*address, data)]
            else:
                records.append(Record(self._group, name, data))
        self._store.records.put_all(records)
        for key, version in {(row.source.key, row.source.version) for row in rows.values() if row.source}:
            tidy(self._store, key, version)

    def __iter__(self) -> Iterator[T]:
        """In the order of their names."""
        return (self._row(held) for _, held in self._held(self._store.records.query(self._group)))

    def get(self, names: Iterable[str]) -> Iterator[T]:
        found = self._store.records.get_all((self._group, name) for name in names)
        return (self._row(held) for _, held in self._held(found))

    def page(self, cursor: str, limit: int) -> tuple[list[T], str | None]:
        """Some rows, and the cursor of the rest."""
        rows: list[T] = []
        size, reached = 0, bytes.fromhex(cursor).decode(errors="replace")
        for name, held in self._held(self._store.records.query(self._group, after=reached)):
            if len(rows) == limit or size > _PAGE_CHARACTERS:
                return rows, reached.encode().hex()
            rows.append(self._row(held))
            size, reached = size + len(held.data["json"]), name
        return rows, None

    def clear(self) -> None:
        for page in batches(self._store.records.query(self._group), 5000):
            self._store.records.delete_all(_targets(page))
            self._store.records.delete_all(record.address for record in page)

    def _held(self, records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
        """Each name with the record that holds its row, unless that was deleted."""
        for batch in batches(records, 100):
            pointed = {found.address: found for found in self._store.records.get_all(_targets(batch))}
            for record in batch:
                if held := pointed.get(tuple(record.data["at"])) if "at" in record.data else record:
                    yield record.name, held

    def _row(self, held: Record) -> T:
        return self._kind.model_validate_json(held.data["json"])


def named(position: int, *rest: object) -> str:
    return "#".join([f"{position:06}", *map(str, rest or [""])])


def _targets(records: list[Record]) -> list[tuple[str, str]]:
    return [tuple(record.data["at"]) for record in records if "at" in record.data]
