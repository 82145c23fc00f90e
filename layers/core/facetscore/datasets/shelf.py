"""A dataset in the store: its versions, runs, attempts and snapshots."""

import re
from collections.abc import Iterator
from typing import TypeVar

from pydantic import BaseModel

from facetscore.conversations.model import Conversation
from facetscore.datasets.model import Attempt, Reply, Row, RunRecord, Snapshot, Version
from facetscore.datasets.rows import Rows
from facetscore.errors import InputError, NotFoundError
from facetscore.pipeline.store import Store
from facetscore.storage.ports import Record

T = TypeVar("T", bound=BaseModel)

NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_NAMES = "datasets"


def latest_versions(store: Store) -> Iterator[Version]:
    for record in store.records.query(_NAMES):
        yield from Dataset(store, record.name).versions()[-1:]


class Dataset:
    def __init__(self, store: Store, name: str) -> None:
        if not NAME.fullmatch(name):
            raise InputError(
                "name: a dataset's name is up to 64 lower-case letters, digits, - and _, as in my-set"
            )
        self.store, self.name = store, name
        self._group = f"dataset#{name}"

    def versions(self) -> list[Version]:
        return self._all("version#", Version)

    def version(self, number: int | None = None) -> Version:
        """By default the latest."""
        versions = self.versions()
        if not versions:
            raise NotFoundError(f"no dataset {self.name!r}; `facetscore dataset list` shows them")
        if found := [version for version in versions if number in (None, version.number)]:
            return found[-1]
        raise NotFoundError(f"{self.name} has versions 1 to {len(versions)}, not {number}")

    def add_version(self, version: Version) -> bool:
        """False if its number is taken. Nothing ever writes a version again."""
        self.store.records.put_all([Record(_NAMES, self.name)])
        return self.store.records.save(self._record("version", version.number, version))

    def rows(self, digest: str) -> Rows[Row]:
        return Rows(self.store, f"{self._group}#items#{digest}", Row)

    def attempts(self, version: int) -> Rows[Attempt]:
        """The latest attempt to improve each of this version's items."""
        return Rows(self.store, f"{self._group}#attempts#{version}", Attempt)

    def runs(self) -> list[RunRecord]:
        return sorted(self._all("run#", RunRecord), key=lambda run: run.started)

    def run(self, run_id: str) -> RunRecord:
        if found := [run for run in self.runs() if run.id == run_id]:
            return found[0]
        raise NotFoundError(
            f"{self.name} has no such run; `facetscore dataset report {self.name}` lists them"
        )

    def last_run(self, version: int | None = None) -> RunRecord | None:
        """The last ordinary run that ended, of this version or of any."""
        ended = (run for run in reversed(self.runs()) if run.summary and run.purpose == "run")
        return next((run for run in ended if version in (None, run.version)), None)

    def conversations(self, run: RunRecord) -> Iterator[Conversation]:
        if run.purpose != "run":
            raise InputError(
                f"{run.id} is a {run.purpose}, whose prompts are in no one version; choose a run"
            )
        items = {row.position: row.item for row in self.rows(self.version(run.version).digest)}
        return (
            r.conversation(items[r.position]) for r in self.replies(run) if r.said and r.position in items
        )

    def put_run(self, run: RunRecord) -> None:
        self.store.records.put_all([self._record("run", run.id, run)])

    def replies(self, run: RunRecord) -> Rows[Reply]:
        return Rows(self.store, f"{self._group}#replies#{run.id}", Reply)

    def snapshots(self) -> list[Snapshot]:
        return self._all("snapshot#", Snapshot)

    def add_snapshot(self, snapshot: Snapshot) -> None:
        self.store.records.save(self._record("snapshot", snapshot.cycle, snapshot))

    def delete(self) -> None:
        """The text first, so that a deletion that is cut short can be run again."""
        self.version()
        for run in self.runs():
            self.replies(run).clear()
        for version in self.versions():
            self.attempts(version.number).clear()
            self.rows(version.digest).clear()
        own = [record.address for record in self.store.records.query(self._group)]
        self.store.records.delete_all([*own, (_NAMES, self.name)])

    def _record(self, kind: str, name: int | str, value: BaseModel) -> Record:
        return Record(self._group, f"{kind}#{name:0>6}", {"json": value.model_dump_json()})

    def _all(self, prefix: str, kind: type[T]) -> list[T]:
        return [
            kind.model_validate_json(r.data["json"]) for r in self.store.records.query(self._group, prefix)
        ]
