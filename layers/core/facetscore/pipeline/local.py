"""The pipeline on one machine: a folder, SQLite, and queues that this process works through."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

from facetscore.bootstrap import Services
from facetscore.pipeline.context import Pipeline, PipelineSettings
from facetscore.pipeline.conversations import heads
from facetscore.pipeline.ingest import ingest_batch, ingest_file
from facetscore.pipeline.jobs import BatchJob, FileJob, Job, RouteJob, ScoreJob, parse_job
from facetscore.pipeline.logs import describe
from facetscore.pipeline.route import route
from facetscore.pipeline.score import JUDGE_TROUBLE, Answer, answer_together, score
from facetscore.pipeline.store import QueueName, Store
from facetscore.pipeline.upkeep import bury, queue_file, requeue
from facetscore.pipeline.uploads import upload_status, uploads
from facetscore.settings import Settings
from facetscore.storage.event_log import EventLog
from facetscore.storage.folder import FolderBlobs
from facetscore.storage.lineups import LOCAL_RECORDS
from facetscore.storage.memory_queue import MemoryQueue
from facetscore.storage.sqlite import SqliteRecords

TRIES = 3
# The webhook's work first, and later stages before earlier ones, so that results come early.
_PRIORITY: tuple[QueueName, ...] = ("live_route", "live_score", "catalogues", "score", "route", "uploads")


class LocalPipeline(Pipeline):
    def __init__(self, base: Settings, settings: PipelineSettings | None = None) -> None:
        # Answers are stored with their conversation. The cache would keep a copy past its deletion.
        services = Services(base.model_copy(update={"cache": False}))
        root = base.home / LOCAL_RECORDS.parent
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._queues = {name: MemoryQueue() for name in _PRIORITY}
        store = Store(
            blobs=FolderBlobs(root / "blobs"),
            records=SqliteRecords(base.home / LOCAL_RECORDS),
            keys=SqliteRecords(root / "keys.sqlite"),
            queues=self._queues,
            events=EventLog(root / "events.jsonl"),
        )
        super().__init__(store, services, settings)

    def resume(self) -> None:
        """Queue what an earlier process left unfinished."""
        for upload in uploads(self.store):
            if upload_status(self.store, upload).busy:
                queue_file(self.store, upload.file)
        for head in heads(self.store, ["pending"]):
            requeue(self.store, head)

    def notice(self, file: FileJob) -> None:
        queue_file(self.store, file)

    def take_in(self) -> int:
        """Read the queued files. Returns how many turns wait to be scored."""
        while self.step(("catalogues", "uploads")):
            pass
        return sum(head.turns - len(self.store.turns_done(head)) for head in heads(self.store, ["pending"]))

    def drain(self) -> None:
        for _ in self.draining():
            pass

    def draining(self) -> Iterator[ScoreJob]:
        """Work until the queues are empty, yielding once for each turn of an upload that is scored.

        Trouble with the judge is raised, and its work stays queued.
        """
        queue, size = self._queues["score"], self.services.batch_size
        others = [name for name in _PRIORITY if name != "score"]
        while True:
            while queue.depth() < size and self.step(others):
                pass
            if not (bodies := list(islice(iter(queue.take, None), size))):
                return
            jobs = list(map(parse_job, bodies))
            try:
                ready = self._answers(jobs)
                for job in jobs:
                    self._try(job, ready.get(job))
            except JUDGE_TROUBLE:
                queue.send(bodies, "")
                raise
            yield from (job for job in jobs if isinstance(job, ScoreJob) and not job.part)

    def step(self, names: Sequence[QueueName] = _PRIORITY) -> bool:
        """Do one job, if there is one."""
        for queue in map(self._queues.__getitem__, names):
            if body := queue.take():
                try:
                    self._try(parse_job(body))
                except JUDGE_TROUBLE:
                    queue.send([body], "")
                    raise
                return True
        return False

    def _answers(self, jobs: Sequence[Job]) -> dict[Job, Answer]:
        try:
            return answer_together(self, jobs)
        except JUDGE_TROUBLE:
            raise
        except Exception:
            return {}  # Each job then asks alone, so that only the one at fault fails.

    def _try(self, job: Job, ready: Answer | None = None) -> None:
        for _ in range(TRIES):
            try:
                return self._do(job, ready)
            except JUDGE_TROUBLE:
                raise
            except Exception as error:
                logging.getLogger(__name__).error("%s job failed: %s", job.kind, describe(error))
        bury(self.store, job)

    def _do(self, job: Job, ready: Answer | None) -> None:
        match job:
            case FileJob():
                ingest_file(self, job)
            case BatchJob():
                ingest_batch(self, job)
            case RouteJob():
                route(self, job)
            case _:
                score(self, job, ready)
