"""What is known of each uploaded file. Every writer of these records writes them alike."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from facetscore.digest import digest
from facetscore.pipeline import layout
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import FileJob
from facetscore.pipeline.store import Store
from facetscore.storage.ports import Address, Record

LISTING = "uploads"
DEAD_LISTING = "uploads#dead"
PROBLEMS_KEPT = 20


class Upload(BaseModel):
    file: FileJob
    # None until the file has been read to its end.
    batches: int | None = None
    conversations: int = 0
    problems: list[str] = []
    problem_count: int = 0
    # For a facet CSV, the version that it became.
    catalogue: str | None = None
    removed: bool = False

    def add_problem(self, problem: str) -> None:
        self.problem_count += 1
        if len(self.problems) < PROBLEMS_KEPT:
            self.problems.append(problem[:2000])

    def record(self) -> Record:
        listing = None if self.removed else LISTING
        return Record(
            *address(self.file, "file"), self.model_dump(), listing, f"{self.file.at}#{self.file.id}"
        )


class UploadStatus(BaseModel):
    key: str
    received: str
    status: Literal["pending", "complete", "failed"]
    # How many of its conversations are in each state; `skipped` ones were left out by sampling.
    conversations: dict[str, int]
    problems: list[str]
    problem_count: int
    catalogue: str | None
    # Whether more is to come, which can be so although it has failed in part.
    busy: bool
    # What holds it up, such as a judge that is down.
    waiting: str | None


def address(file: FileJob, kind: Literal["file", "batch", "dead"], number: int | None = None) -> Address:
    return _group(file.key), f"{kind}#{file.id}#" + ("" if number is None else f"{number:06}")


def get_upload(store: Store, file: FileJob) -> Upload | None:
    record = store.records.get(*address(file, "file"))
    return Upload(**record.data) if record else None


def latest_upload(store: Store, name: str) -> Upload | None:
    """By its key, with or without `uploads/`."""
    groups = (_group(key) for key in (name, layout.UPLOADS + name))
    versions = (Upload(**record.data) for group in groups for record in store.records.query(group, "file#"))
    return max(versions, key=lambda upload: upload.file.order, default=None)


def uploads(store: Store, *, before: str | None = None) -> Iterator[Upload]:
    """Newest first."""
    return (Upload(**record.data) for record in store.records.listed(LISTING, before=before, descending=True))


def upload_heads(store: Store, upload: Upload) -> Iterator[Head]:
    """In the file's order."""
    return _heads(store, list(store.records.query(*address(upload.file, "batch"))))


def upload_status(store: Store, upload: Upload) -> UploadStatus:
    batches = list(store.records.query(*address(upload.file, "batch")))
    counts: Counter[str] = Counter()
    waiting = None
    for head in _heads(store, batches):
        counts[head.status] += 1
        waiting = waiting or (head.error if head.status == "pending" else None)
    counts += Counter(skipped=sum(batch.data["skipped"] for batch in batches))
    dead = [record.data["error"] for record in store.records.query(*address(upload.file, "dead"))]
    busy = "pending" in counts or (len(batches) != upload.batches and not dead)
    return UploadStatus(
        key=upload.file.key,
        received=upload.file.at,
        status="failed"
        if upload.problems or dead or "failed" in counts
        else "pending"
        if busy
        else "complete",
        conversations=counts,
        problems=dead + upload.problems,
        problem_count=len(dead) + upload.problem_count,
        catalogue=upload.catalogue,
        busy=busy,
        waiting=waiting,
    )


def remove_upload(store: Store, upload: Upload) -> None:
    store.blobs.delete(upload.file.key, upload.file.version)
    store.records.put_all([upload.model_copy(update={"removed": True}).record()])


def _heads(store: Store, batches: list[Record]) -> Iterator[Head]:
    keys = dict.fromkeys(key for batch in batches for key in batch.data["keys"])
    return map(Head.of, store.records.get_all((layout.group(key), layout.HEAD) for key in keys))


def _group(key: str) -> str:
    return f"upload#{digest(key, length=32)}"
