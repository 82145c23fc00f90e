"""Stored scores: one record each, read by conversation, and the notable ones by facet, level and time."""

import heapq
from collections.abc import Iterable, Iterator

from facetscore.pipeline import layout
from facetscore.pipeline.head import Head
from facetscore.pipeline.store import Store
from facetscore.scoring.model import Score
from facetscore.storage.ports import Record


class StoredScore(Score, frozen=True):
    # The conversation's key and version, and when the turn was said or else received.
    key: str
    version: int
    at: str

    @property
    def cursor(self) -> str:
        """Its place among the notable scores of its facet."""
        return f"{self.at}#{self.key}#{self.version:06}#{self.turn:06}"


def score_records(head: Head, scores: Iterable[Score], at: str) -> Iterator[Record]:
    for score in scores:
        stored = StoredScore(**dict(score), key=head.key, version=head.version, at=at)
        group, name = layout.address(head.key, "score", head.version, score.turn, score.facet)
        yield Record(group, name, stored.model_dump(mode="json", exclude_none=True))
        if score.notable:
            entry = layout.address(head.key, layout.ENTRY, head.version, "notable", score.turn, score.facet)
            yield Record(*entry, {"of": name}, _listing(score.facet, score.score), stored.cursor)


def conversation_scores(store: Store, key: str, version: int) -> Iterator[StoredScore]:
    """By turn, then facet."""
    records = store.records.query(*layout.address(key, "score", version, ""))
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


def _listing(facet: str, level: int | None) -> str:
    return f"notable#{facet}#{level}"
