"""Remembers each answer of a run, so that a run that is cut short goes on from where it was.

A run is plain code that is started again from the top. What it has asked before is answered from here.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter

from facetscore.digest import digest
from facetscore.pipeline import layout
from facetscore.pipeline.erasure import tidy
from facetscore.pipeline.store import Store
from facetscore.prompts.cases import Case
from facetscore.storage.lineups import GROUP
from facetscore.storage.ports import Address, Record

T = TypeVar("T")

_LISTING = "prompt-steps"


class OutOfTime(Exception):
    """The run is to go on later."""


class Steps:
    """In memory, for a command that runs to its end."""

    def __init__(self) -> None:
        self._known: dict[Address, Any] = {}

    def once(self, name: object, kind: type[T], work: Callable[[], T]) -> T:
        """For a result that quotes no conversation."""
        address = GROUP, f"step#{digest(name)}"
        return self._answers([address], kind, lambda _: [work()])[0]

    def each(
        self, name: object, kind: type[T], cases: Sequence[Case], work: Callable[[list[Case]], list[T]]
    ) -> list[T]:
        """Each result is kept with its case's conversation, and is deleted with it."""
        addresses = [layout.address(c.group, "audit", c.version, digest(name, c.id)) for c in cases]
        return self._answers(addresses, kind, lambda missing: work([cases[n] for n in missing]))

    def _answers(
        self, addresses: Sequence[Address], kind: type[T], work: Callable[[list[int]], list[T]]
    ) -> list[T]:
        self._recall([address for address in addresses if address not in self._known], kind)
        if missing := [n for n, address in enumerate(addresses) if address not in self._known]:
            self._begin()
            answers = dict(zip((addresses[n] for n in missing), work(missing), strict=True))
            self._keep(answers, kind)
            self._known |= answers
        return [self._known[address] for address in addresses]

    def _recall(self, addresses: list[Address], kind: type[T]) -> None:
        pass

    def _begin(self) -> None:
        pass

    def _keep(self, answers: dict[Address, T], kind: type[T]) -> None:
        pass


class StoredSteps(Steps):
    """In the store, for a run that spans several calls of a function."""

    def __init__(self, store: Store, run: str, has_time: Callable[[], bool]) -> None:
        super().__init__()
        self._store, self._suffix, self._has_time = store, f"#{digest(run)}", has_time

    def forget(self) -> None:
        """Drop the answers of this run and of any earlier one."""
        self._store.records.delete_all([record.address for record in self._store.records.listed(_LISTING)])

    def _recall(self, addresses: list[Address], kind: type[T]) -> None:
        for record in self._store.records.get_all((group, name + self._suffix) for group, name in addresses):
            address = record.group, record.name.removesuffix(self._suffix)
            self._known[address] = TypeAdapter(kind).validate_json(record.data["answer"])

    def _begin(self) -> None:
        if not self._has_time():
            raise OutOfTime

    def _keep(self, answers: dict[Address, T], kind: type[T]) -> None:
        records = [
            Record(
                group,
                name + self._suffix,
                {"answer": TypeAdapter(kind).dump_json(answer).decode()},
                _LISTING,
                group + name + self._suffix,
            )
            for (group, name), answer in answers.items()
        ]
        self._store.records.put_all(records)
        for record in records:
            if record.group != GROUP:
                tidy(self._store, layout.key_of(record.group), layout.version_of(record.name) or 0)
