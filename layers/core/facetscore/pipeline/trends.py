"""Daily rollups.

Each conversation keeps a tally of its scores by day. A day's rollup is summed afresh from the tallies, never
added to, so repeats, edits and deletions cannot skew it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from pydantic import BaseModel

from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.head import Head
from facetscore.pipeline.scores import StoredScore
from facetscore.pipeline.store import Store
from facetscore.storage.batches import batches
from facetscore.storage.ports import Record

LISTING = "trends"
_CHANGED = "changed-days"
_TALLIES = "tallies#"
# A day is summed again until its note is this old: longer than any writer lives, or a listing lags.
_NOTE_MINUTES = 16

# Unscored, then levels 1 to 5, then the sum of the expected scores in millionths.
Sums = defaultdict[str, list[int]]


class Point(BaseModel):
    """One facet on one day, in UTC."""

    facet: str
    day: str
    levels: tuple[int, int, int, int, int]
    unscored: int
    mean: float | None


class Tally:
    def __init__(self) -> None:
        self._days: defaultdict[str, Sums] = defaultdict(_sums)

    def add(self, score: StoredScore) -> None:
        sums = self._days[score.at[:10]][score.facet]
        sums[score.score or 0] += 1
        sums[6] += round((score.expected or 0) * 1e6)

    def records(self, head: Head) -> Iterator[Record]:
        for day, sums in self._days.items():
            yield _note(day)
            for number, batch in enumerate(batches(sorted(sums.items()), 1000)):
                group, name = layout.address(head.key, layout.ENTRY, head.version, "tally", day, number)
                yield Record(group, name, {"sums": dict(batch)}, _TALLIES + day, group + name)


def note_removal(store: Store, records: Iterable[Record]) -> None:
    """Call before deleting records, among which may be tallies."""
    listings = {record.listing for record in records if record.listing}
    store.records.put_all(
        _note(name.removeprefix(_TALLIES)) for name in listings if name.startswith(_TALLIES)
    )


def roll_up(store: Store) -> Iterator[str]:
    """Bring the changed days up to date, yielding after each so that the caller can stop."""
    cutoff = now(minutes=-_NOTE_MINUTES)
    for day, notes in groupby(store.records.query(_CHANGED), key=lambda note: note.name[:10]):
        spent = [note.address for note in notes if note.name[11:] < cutoff]
        _sum_day(store, day)
        store.records.delete_all(spent)
        yield day


def trend(store: Store, facet: str, *, since: str = "", until: str = "9999") -> list[Point]:
    """A facet's days from `since` to `until`, both included."""
    records = store.records.query(f"trend#{facet}", after=since)
    return [Point(**record.data) for record in takewhile(lambda r: r.data["day"] <= until, records)]


def _sum_day(store: Store, day: str) -> None:
    total = _sums()
    for tally in store.records.listed(_TALLIES + day):
        for facet, sums in tally.data["sums"].items():
            total[facet] = [a + b for a, b in zip(total[facet], sums, strict=True)]
    old = {r.data["facet"]: r for r in store.records.listed(LISTING, after=f"{day}#", before=f"{day}$")}
    new = {facet: _point(facet, day, sums) for facet, sums in total.items()}
    store.records.put_all(record for facet, record in new.items() if record != old.get(facet))
    store.records.delete_all(record.address for facet, record in old.items() if facet not in new)


def _point(facet: str, day: str, sums: list[int]) -> Record:
    unscored, *levels, millionths = sums
    mean = round(millionths / 1e6 / sum(levels), 4) if any(levels) else None
    data = {"facet": facet, "day": day, "levels": levels, "unscored": unscored, "mean": mean}
    return Record(f"trend#{facet}", f"{day}#", data, LISTING, f"{day}#{facet}")


def _note(day: str) -> Record:
    # Named for the minute, so that deleting an old note cannot lose a new change.
    return Record(_CHANGED, f"{day}#{now()[:16]}")


def _sums() -> Sums:
    return defaultdict(lambda: [0] * 7)
