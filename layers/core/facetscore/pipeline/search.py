"""Finding conversations and scores a page at a time, at a cost that does not grow with the store."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime, time
from itertools import chain, islice
from typing import Annotated, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from facetscore.pipeline import layout, reviews
from facetscore.pipeline.clock import stamp
from facetscore.pipeline.conversations import LISTED
from facetscore.pipeline.head import Head, listing
from facetscore.pipeline.scores import StoredScore, level_listing
from facetscore.pipeline.store import Store
from facetscore.storage.batches import batches
from facetscore.storage.ports import Record

T = TypeVar("T")

# A page ends after this many records, even if its filters let few of them through.
EXAMINED = 1000


def _day_or_time(given: object) -> object:
    """Left to pydantic, midnight would become a day."""
    if not isinstance(given, str):
        return given
    return date.fromisoformat(given) if len(given) <= len("2026-03-01") else datetime.fromisoformat(given)


Moment = Annotated[date | datetime | None, BeforeValidator(_day_or_time)]
Level = Annotated[int, Field(ge=1, le=5)]
FacetId = Annotated[str, Field(min_length=1, max_length=200)]


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    cursor: str | None = Field(
        None, pattern=r"^[0-5]_[0-9A-Za-z_:.-]{1,100}$", description="`next` from the page before."
    )


class Filters(Paging):
    since: Moment = Field(None, description="A day or a time. UTC unless it names a zone.")
    until: Moment = Field(None, description="A day counts to its end.")
    metadata: str | None = Field(None, pattern="=", max_length=600, description="`name=value`, in any case.")
    source: str | None = Field(None, max_length=1024)

    def admit(self, head: Record) -> bool:
        if head.data["status"] == "deleted" or self.source not in (None, head.data["source"]):
            return False
        if self.metadata is None:
            return True
        name, _, value = (part.strip() for part in self.metadata.casefold().partition("="))
        return any((n.casefold(), v.casefold()) == (name, value) for n, v in head.data["metadata"].items())


class ConversationSearch(Filters):
    status: Literal["pending", "complete", "failed"] | None = None
    sort: Literal["newest", "oldest"] = "newest"


class ScoreSearch(Filters):
    facet: FacetId
    min: Level = 1
    max: Level = 5
    sort: Literal["newest", "oldest", "highest", "lowest"] = "newest"


class Page(NamedTuple, Generic[T]):
    items: list[T]
    next: str | None


def find_conversations(store: Store, search: ConversationSearch) -> Page[Head]:
    names = map(listing, [search.status] if search.status else LISTED)
    records = _merged(store, names, search, descending=search.sort == "newest")
    return _page(
        records, search.limit, lambda heads: [Head.of(h) if search.admit(h) else None for h in heads]
    )


def find_scores(store: Store, search: ScoreSearch) -> Page[StoredScore]:
    """Only scores of each conversation's current version. Within a level, the newest come first."""
    levels = range(search.min, search.max + 1)
    if search.sort in ("newest", "oldest"):
        names = (level_listing(search.facet, level) for level in levels)
        records = _merged(store, names, search, descending=search.sort == "newest")
    else:
        records = chain.from_iterable(_by_level(store, search, levels))

    def current(found: list[Record]) -> list[StoredScore | None]:
        heads = store.records.get_all({(record.group, layout.HEAD) for record in found})
        live = {(head.group, head.data["version"]) for head in heads if search.admit(head)}
        return [StoredScore(**r.data) if (r.group, r.data["version"]) in live else None for r in found]

    return _page(records, search.limit, current)


def find_reviews(store: Store, paging: Paging) -> Page[reviews.Review]:
    records = _merged(store, [reviews.LISTING], Filters(cursor=paging.cursor), descending=True)
    return _page(records, paging.limit, lambda found: [reviews.Review(**record.data) for record in found])


def _by_level(store: Store, search: ScoreSearch, levels: range) -> Iterator[Iterator[Record]]:
    sign = -1 if search.sort == "highest" else 1
    for level in levels[::sign]:
        ahead = sign * (level - int(search.cursor[0])) if search.cursor else 0
        if ahead >= 0:
            part = search.model_copy(update={"cursor": None}) if ahead else search
            yield _merged(store, [level_listing(search.facet, level)], part, descending=True)


def _merged(store: Store, listings: Iterable[str], filters: Filters, *, descending: bool) -> Iterator[Record]:
    after = bound(filters.since, time.min) if filters.since else ""
    before = bound(filters.until, time.max) + "~" if filters.until else "~"
    if filters.cursor:
        reached = filters.cursor[2:].replace("_", "#")
        after, before = (after, min(before, reached)) if descending else (max(after, reached), before)
    found = [
        store.records.listed(name, after=after, before=before, descending=descending) for name in listings
    ]
    return heapq.merge(*found, key=lambda record: str(record.order), reverse=descending)


def bound(moment: date | datetime, clock: time) -> str:
    """A time as listings spell it; a day at this clock time."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, clock)
    # The first and last years cannot always be moved to UTC.
    return stamp(moment if 1 < moment.year < 9999 else moment.replace(tzinfo=UTC))


def _page(records: Iterator[Record], limit: int, read: Callable[[list[Record]], list[T | None]]) -> Page[T]:
    items: list[T] = []
    last = None
    for batch in batches(islice(records, EXAMINED), 100):
        for record, item in zip(batch, read(batch), strict=True):
            if item is not None:
                if len(items) == limit:
                    return Page(items, _cursor(last))
                items.append(item)
            last = record
    return Page(items, _cursor(last) if next(records, None) else None)


def _cursor(record: Record | None) -> str | None:
    """With no `#`, which would end a URL."""
    return f"{record.data.get('score', 0)}#{record.order}".replace("#", "_") if record else None
