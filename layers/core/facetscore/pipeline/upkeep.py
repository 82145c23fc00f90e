"""Seeing that nothing stays pending for ever, and that failed work can be run again."""

from collections.abc import Iterator

from facetscore.pipeline import uploads
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import heads
from facetscore.pipeline.erasure import erase, purge, tidy
from facetscore.pipeline.head import Head, listing
from facetscore.pipeline.ingest import staged
from facetscore.pipeline.intake import STALL_HOURS, reopened, route_jobs
from facetscore.pipeline.jobs import BatchJob, ExplainJob, FileJob, Job, ScoreJob
from facetscore.pipeline.layout import FACETS
from facetscore.pipeline.settle import settle
from facetscore.pipeline.store import LANES, Store
from facetscore.pipeline.trends import roll_up
from facetscore.storage.ports import Record

# With more messages than this ahead of it, a conversation is waiting, not stalled.
BACKLOG = 100
# The waits double, and add up to five days.
MAX_SWEEPS = 5


def upkeep(pipeline: Pipeline) -> Iterator[str]:
    """The scheduled work. Yields the name of each step done, so that the caller can stop between steps."""
    yield from _sweep(pipeline.store)
    yield from ("DaysRolledUp" for _ in roll_up(pipeline.store))
    if days := pipeline.settings.retention_days:
        yield from _expire(pipeline.store, now(days=-days))


def bury(store: Store, job: Job) -> None:
    """Record that a job was given up, so that users are told and `redrive` finds it."""
    cause = f"its {job.kind} step was given up after repeated tries"
    if isinstance(job, FileJob | BatchJob):
        file = job if isinstance(job, FileJob) else job.file
        data = {"file": file.model_dump(), "error": f"{file.key}: {cause}"}
        store.records.save(uploads.Upload(file=file).record())
        store.records.put_all([Record(*uploads.address(file, "dead"), data, uploads.DEAD_LISTING, file.id)])
        if isinstance(job, BatchJob):
            store.blobs.clear(staged(job))
        return
    if head := store.head(job.key):
        is_repeat = isinstance(job, ScoreJob | ExplainJob) and job.turn in store.turns_done(head)
        settle(store, job.key, job.version, None if is_repeat else _explained(head, cause))
        tidy(store, job.key, job.version)


def redrive(store: Store) -> tuple[int, int]:
    """Run failed work again. Returns how many conversations and how many files."""
    conversations = 0
    for head in heads(store, ["failed"]):
        if saved := store.save(reopened(head)):
            requeue(store, saved)
            conversations += 1
    dead = list(store.records.listed(uploads.DEAD_LISTING))
    for record in dead:
        queue_file(store, FileJob(**record.data["file"]))
        store.records.delete_all([record.address])
    return conversations, len(dead)


def queue_file(store: Store, file: FileJob) -> None:
    store.send("catalogues" if file.key.startswith(FACETS) else "uploads", [file], file.id)


def requeue(store: Store, head: Head) -> None:
    store.send_for(head, "route", route_jobs(head))


def _sweep(store: Store) -> Iterator[str]:
    bulk, live = (
        sum(store.queues[name].depth() for name in lane) for lane in zip(*LANES.values(), strict=True)
    )
    if min(bulk, live) > BACKLOG:
        return
    # Behind a long bulk queue, only the last days' heads are read: the webhook's work is among them.
    since = now(days=-1) if bulk > BACKLOG else ""
    for record in store.records.listed(listing("pending"), after=since, before=now(hours=-STALL_HOURS)):
        head = Head.of(record)
        if head.status == "deleted":
            purge(store, head)
        elif head.due > now() or (bulk if head.upload else live) > BACKLOG:
            continue
        elif head.sweeps >= MAX_SWEEPS:
            settle(store, head.key, head.version, _explained(head, "it made no progress for five days"))
        elif store.save(
            head.but(sweeps=head.sweeps + 1, due=now(hours=STALL_HOURS * 2 ** (head.sweeps + 1)))
        ):
            requeue(store, head)
        yield "Stalled"


def _expire(store: Store, cutoff: str) -> Iterator[str]:
    for head in heads(store, ["complete", "failed"], before=cutoff):
        erase(store, head.key, unless_changed=head)
        yield "Expired"
    for upload in uploads.uploads(store, before=cutoff):
        uploads.remove_upload(store, upload)
        yield "Expired"


def _explained(head: Head, cause: str) -> str:
    return f"{cause}: {head.error}" if head.status == "pending" and head.error else cause
