"""Taking one conversation in: is it new, longer, edited, or something already seen?"""

from collections.abc import Iterator
from dataclasses import dataclass

from facetscore.conversations.model import Conversation
from facetscore.digest import digest
from facetscore.errors import LimitError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.erasure import purge
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import RouteJob
from facetscore.pipeline.store import Store

WEBHOOK = "webhook"
MAX_SOURCE = 1024
TURNS_PER_ROUTE_JOB = 50
STALL_HOURS = 2


@dataclass(frozen=True)
class Arrival:
    source: str
    at: str
    order: str
    catalogue: str | None
    prompts: str | None = None
    upload: str | None = None


def named_key(source: str, conversation_id: str) -> str:
    """The source of a globally unique id is the empty one."""
    return digest(source, conversation_id, length=32)


def key_for(conversation: Conversation, source: str) -> str:
    if conversation.id_scope == "position":
        # Row 1 of today's file is not row 1 of yesterday's.
        return digest(source, conversation.id, _content(conversation), length=32)
    return named_key("" if conversation.id_scope == "global" else source, conversation.id)


def is_sampled(key: str, percent: float) -> bool:
    return int(key[:8], 16) < percent / 100 * 16**8


def submit(pipeline: Pipeline, conversation: Conversation, source: str = WEBHOOK) -> Head | None:
    """Store a conversation and queue it ahead of bulk work. None if sampling leaves it out."""
    if len(source) > MAX_SOURCE:
        raise LimitError(f"source: over the limit of {MAX_SOURCE:,} characters")
    key = key_for(conversation, source)
    if not is_sampled(key, pipeline.settings.sample_percent):
        return None
    at = now()
    arrival = Arrival(source, at, at, pipeline.catalogues.live(), pipeline.lineups.live())
    head, jobs = accept(pipeline.store, key, conversation, arrival)
    pipeline.store.send_for(head, "route", jobs)
    return head


def accept(
    store: Store, key: str, conversation: Conversation, arrival: Arrival
) -> tuple[Head, list[RouteJob]]:
    """Bring the head up to date, and return it with the work to queue."""
    while True:
        old = store.head(key) or Head(key=key, status="deleted")
        new = _next(store, old, conversation, arrival)
        if new is old:
            if old.status == "deleted":
                # An earlier try may have stored the text just as it was being deleted.
                purge(store, old)
            # An earlier try may also have ended between saving the head and queueing.
            return old, list(route_jobs(old)) if old.status == "pending" else []
        same_version = new.version == old.version
        if not same_version or new.digest != old.digest:
            store.blobs.put(
                layout.text(key, new.version, new.digest), conversation.model_dump_json().encode()
            )
        if saved := store.save(new):
            grew = same_version and new.turns > old.turns
            if grew:
                store.blobs.clear(layout.text(key, old.version, old.digest))
            start = old.turns if grew and old.status != "failed" else 0
            return saved, list(route_jobs(saved, start)) if saved.status == "pending" else []
        if (winner := store.head(key)) and winner.erased >= new.version:
            purge(store, winner)


def route_jobs(head: Head, start: int = 0) -> Iterator[RouteJob]:
    for first in range(start, head.turns, TURNS_PER_ROUTE_JOB):
        stop = min(first + TURNS_PER_ROUTE_JOB, head.turns)
        yield RouteJob(key=head.key, version=head.version, start=first, stop=stop)


def reopened(head: Head) -> Head:
    return head.but(status="pending", error=None, settled=False, sweeps=0, due=now(hours=STALL_HOURS))


def _next(store: Store, old: Head, conversation: Conversation, arrival: Arrival) -> Head:
    """`old` itself when the arrival changes nothing."""
    turns = len(conversation.turns)
    is_newer = arrival.order > old.order
    metadata = {name: value for name, value in conversation.metadata.items() if name}  # as DynamoDB needs
    seen = old.but(order=arrival.order, metadata=metadata) if is_newer else old
    content = {
        "digest": _content(conversation),
        "turns": turns,
        "received": max(arrival.at, old.received),
        "upload": arrival.upload,
        "catalogue": arrival.catalogue,
    }
    if old.status != "deleted":
        if turns > old.turns and _content(conversation, old.turns) == old.digest:
            return reopened(seen).but(**content)
        if is_newer and _holds(store, old, conversation):
            return reopened(seen) if old.status == "failed" else seen
    if not is_newer:
        return old
    fresh = Head(key=old.key, version=old.version + 1, erased=old.erased, revision=old.revision)
    return reopened(fresh.but(prompts=arrival.prompts)).but(
        id=conversation.id, source=arrival.source, order=arrival.order, metadata=metadata, **content
    )


def _holds(store: Store, head: Head, conversation: Conversation) -> bool:
    """Whether the stored conversation starts with this one, as when a sender repeats an earlier post."""
    turns = len(conversation.turns)
    stored = _content(store.conversation(head), turns) if turns < head.turns else head.digest
    return stored == _content(conversation)


def _content(conversation: Conversation, turns: int | None = None) -> str:
    """Names all that the judge reads of the first turns."""
    said = [(turn.role, turn.content, turn.context) for turn in conversation.turns[:turns]]
    return digest(conversation.context, said, length=24)
