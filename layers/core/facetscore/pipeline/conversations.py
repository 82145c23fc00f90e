"""Finding conversations."""

import heapq
import re
from collections.abc import Iterable, Iterator

from facetscore.errors import NotFoundError
from facetscore.pipeline.head import Head, Status, listing
from facetscore.pipeline.store import Store

LISTED: tuple[Status, ...] = ("pending", "complete", "failed")


def checked_key(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{32}", text):
        raise NotFoundError("no such conversation: a key is 32 hexadecimal digits")
    return text


def get_head(store: Store, key: str) -> Head:
    head = store.head(checked_key(key))
    if head is None or head.status == "deleted":
        raise NotFoundError(f"conversation {key} was deleted" if head else f"no conversation {key}")
    return head


def heads(
    store: Store, statuses: Iterable[Status] = LISTED, *, since: str = "", before: str | None = None
) -> Iterator[Head]:
    """Newest first. `before` is a time, or `received#key` of the last head of the page before."""
    listings = [
        store.records.listed(listing(s), after=since, before=before, descending=True) for s in statuses
    ]
    found = map(Head.of, heapq.merge(*listings, key=lambda record: str(record.order), reverse=True))
    return (head for head in found if head.status != "deleted")
