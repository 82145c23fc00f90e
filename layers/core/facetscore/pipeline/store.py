"""The ports together, and the reads and writes that every use case shares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from facetscore.conversations.model import Conversation
from facetscore.errors import NotFoundError
from facetscore.pipeline import layout
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import Job
from facetscore.storage.ports import Blobs, Events, Queue, Records

QueueName = Literal["uploads", "catalogues", "route", "score", "live_route", "live_score"]


@dataclass(frozen=True)
class Store:
    blobs: Blobs
    records: Records
    # Apart from the other records, so that no function needs the right to write them.
    keys: Records
    queues: Mapping[QueueName, Queue]
    events: Events

    def head(self, key: str) -> Head | None:
        record = self.records.get(layout.group(key), layout.HEAD)
        return Head.of(record) if record else None

    def save(self, head: Head) -> Head | None:
        """The head as saved, or None if someone else changed it since it was read."""
        return head.but(revision=head.revision + 1) if self.records.save(head.record()) else None

    def read(self, key: str) -> bytes:
        with self.blobs.open(key) as blob:
            return blob.read()

    def conversation(self, head: Head) -> Conversation:
        return Conversation.model_validate_json(self.read(layout.text(head.key, head.version, head.digest)))

    def conversation_at(self, key: str, version: int) -> Conversation:
        """An earlier version's text stays until the conversation is deleted."""
        if (head := self.head(key)) and head.version == version and head.status != "deleted":
            return self.conversation(head)
        texts = map(self.read, self.blobs.keys(layout.texts(key, version)))
        if found := max(
            map(Conversation.model_validate_json, texts), key=lambda c: len(c.turns), default=None
        ):
            return found
        raise NotFoundError(f"conversation {key} has no version {version}")

    def turns_done(self, head: Head) -> set[int]:
        record = self.records.get(*layout.address(head.key, "done", head.version))
        return set(record.data["members"]) if record else set()

    def mark_done(self, head: Head, turn: int) -> set[int]:
        return self.records.mark(*layout.address(head.key, "done", head.version), turn)

    def send(self, queue: QueueName, jobs: Iterable[Job], group: str) -> None:
        self.queues[queue].send([job.model_dump_json() for job in jobs], group)

    def send_for(self, head: Head, stage: Literal["route", "score"], jobs: Iterable[Job]) -> None:
        bulk, live = LANES[stage]
        self.send(bulk if head.upload else live, jobs, head.upload or head.key)


LANES: dict[str, tuple[QueueName, QueueName]] = {
    "route": ("route", "live_route"),
    "score": ("score", "live_score"),
}
