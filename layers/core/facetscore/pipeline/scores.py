"""Stored scores: one record each, read by conversation or by facet, level and time."""

import heapq
from collections.abc import Iterable, Iterator

from facetscore.catalogue.reading import MAX_NAME
from facetscore.errors import NotFoundError
from facetscore.pipeline import layout, triage
from facetscore.pipeline.head import Head
from facetscore.pipeline.store import Store
from facetscore.scoring.model import Score
from facetscore.storage.ports import Address, Record


class StoredScore(Score, frozen=True):
    # The conversation's key and version, and when the turn was said or else received.
    key: str
    version: int
    at: str

    @property
    def cursor(self) -> str:
        """Its place among the scores of its facet."""
        return f"{self.at}#{self.key}#{self.version:06}#{self.turn:06}"


def score_records(head: Head, scores: Iterable[Score], at: str) -> Iterator[Record]:
    for score in scores:
        stored = StoredScore(**dict(score), key=head.key, version=head.version, at=at)
        yield (record := _record(stored))
        pointer = {"of": record.name}
        if score.notable:
            entry = layout.address(head.key, layout.ENTRY, head.version, "notable", score.turn, score.facet)
            yield Record(*entry, pointer, _listing(score.facet, score.score), stored.cursor)
        if lane := triage.lane_of(score, head.key):
            place = triage.lot(score, head.key) if lane == "random" else ""
            order = f"{place}{stored.cursor}#{score.facet}"
            yield Record(*queue_address(stored), pointer, triage.listing(lane), order)


def explained_record(score: StoredScore) -> Record:
    return _record(score, explained=True)


def is_explained(store: Store, score: StoredScore) -> bool:
    record = store.records.get(*_address(score.key, score.version, score.turn, score.facet))
    return record is not None and bool(record.data.keys() & {"rationale", "explained"})


def get_score(store: Store, key: str, version: int, turn: int, facet: str) -> StoredScore:
    record = store.records.get(*_address(key, version, turn, facet)) if len(facet) <= MAX_NAME else None
    if record is None:
        raise NotFoundError("facet: this turn has no such score")
    return StoredScore(**record.data)


def queue_address(score: StoredScore) -> Address:
    return layout.address(score.key, layout.ENTRY, score.version, "queue", score.turn, score.facet)


def level_listing(facet: str, level: int) -> str:
    """It holds superseded versions' scores too."""
    return f"scores#{facet}#{level}"


def conversation_scores(store: Store, key: str, version: int, from_turn: int = 0) -> Iterator[StoredScore]:
    """By turn, then facet."""
    group, prefix = layout.address(key, "score", version, "")
    records = store.records.query(group, prefix, after=f"{prefix}{from_turn:06}")
    return (StoredScore(**record.data) for record in records)


def notable_scores(
    store: Store, facet: str, levels: Iterable[int], *, since: str = "", before: str | None = None
) -> Iterator[StoredScore]:
    """Newest first. `before` is a time, or the cursor of the last score of the page before."""
    listings = [
        store.records.listed(_listing(facet, level), after=since, before=before, descending=True)
        for level in levels
    ]
    entries = heapq.merge(*listings, key=lambda entry: str(entry.order), reverse=True)
    records = store.records.get_all((entry.group, entry.data["of"]) for entry in entries)
    return (StoredScore(**record.data) for record in records)


def _address(key: str, version: int, turn: int, facet: str) -> Address:
    return layout.address(key, "score", version, turn, facet)


def _record(score: StoredScore, **more: bool) -> Record:
    address = _address(score.key, score.version, score.turn, score.facet)
    data = score.model_dump(mode="json", exclude_none=True) | more
    if score.score is None:
        return Record(*address, data)
    return Record(*address, data, level_listing(score.facet, score.score), score.cursor)


def _listing(facet: str, level: int | None) -> str:
    return f"notable#{facet}#{level}"
