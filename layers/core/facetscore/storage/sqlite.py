"""Records in one SQLite file. Readers do not wait for the writer."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from facetscore.errors import SetupError
from facetscore.storage.ports import FORMAT, Address, Record

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS records (
    grp TEXT, name TEXT, data TEXT, listing TEXT, ord TEXT, revision INTEGER, PRIMARY KEY (grp, name)
);
CREATE INDEX IF NOT EXISTS listings ON records (listing, ord) WHERE listing IS NOT NULL;
PRAGMA user_version = {FORMAT};
"""
_PUT = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)"
_LAST = "\U0010ffff"
_PAGE = 200


class SqliteRecords:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._local = threading.local()
        path.parent.mkdir(parents=True, exist_ok=True)
        found = self._db.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise SetupError(f"{path} was written by a newer facetscore; upgrade this one")
        if not found:
            self._db.executescript(_SCHEMA)

    @property
    def _db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            self._local.db = sqlite3.connect(self._path, timeout=30)
            # Without secure_delete, deleted text lingers in free pages.
            self._local.db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL;")
        db: sqlite3.Connection = self._local.db
        return db

    def get(self, group: str, name: str) -> Record | None:
        return next(iter(self._select("grp = ? AND name = ?", group, name)), None)

    def get_all(self, addresses: Iterable[Address]) -> Iterator[Record]:
        return filter(None, (self.get(*address) for address in addresses))

    def query(self, group: str, prefix: str = "", *, after: str = "") -> Iterator[Record]:
        where = f"grp = ? AND name BETWEEN ? AND ? AND name != ? ORDER BY name LIMIT {_PAGE}"
        while page := self._select(where, group, max(prefix, after), prefix + _LAST, after):
            yield from page
            after = page[-1].name

    def listed(
        self, listing: str, *, after: str = "", before: str | None = None, descending: bool = False
    ) -> Iterator[Record]:
        direction = "DESC" if descending else "ASC"
        where = f"listing = ? AND ord > ? AND ord < ? ORDER BY ord {direction} LIMIT {_PAGE}"
        while page := self._select(where, listing, after, before or _LAST):
            yield from page
            reached = str(page[-1].order)
            after, before = (after, reached) if descending else (reached, before)

    def save(self, record: Record) -> bool:
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            stored = self.get(*record.address)
            if (stored.revision if stored else 0) != record.revision:
                return False
            db.execute(_PUT, _row(record, record.revision + 1))
        return True

    def put_all(self, records: Iterable[Record]) -> None:
        rows = [_row(record, record.revision) for record in records]
        with self._db as db:
            db.executemany(_PUT, rows)

    def delete_all(self, addresses: Iterable[Address]) -> None:
        if doomed := list(addresses):
            with self._db as db:
                db.executemany("DELETE FROM records WHERE grp = ? AND name = ?", doomed)
            # The write-ahead log holds copies of what was deleted.
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def mark(self, group: str, name: str, member: int) -> set[int]:
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            stored = self.get(group, name)
            members = {member, *(stored.data["members"] if stored else ())}
            db.execute(_PUT, _row(Record(group, name, {"members": sorted(members)}), 0))
        return members

    def _select(self, where: str, *values: str) -> list[Record]:
        rows = self._db.execute(f"SELECT * FROM records WHERE {where}", values)
        return [Record(group, name, json.loads(data), *rest) for group, name, data, *rest in rows]


def _row(record: Record, revision: int) -> tuple[Any, ...]:
    data = json.dumps(record.data, ensure_ascii=False, separators=(",", ":"))
    return record.group, record.name, data, record.listing, record.listing and record.order, revision
