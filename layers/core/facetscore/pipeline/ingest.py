"""Reading an uploaded file. A small one is taken in at once; a large one is staged in batches."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from facetscore.conversations.model import Conversation
from facetscore.conversations.reader import ReadOptions, read_stream
from facetscore.errors import InputError, LimitError, NotFoundError
from facetscore.pipeline import layout, uploads
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.intake import Arrival, accept, is_sampled, key_for
from facetscore.pipeline.jobs import BatchJob, FileJob, RouteJob
from facetscore.pipeline.uploads import Upload
from facetscore.storage.batches import batches
from facetscore.storage.ports import Record

# What one invocation can read with time to spare.
MAX_FILE_BYTES = 1_000_000_000
BATCH_CONVERSATIONS = 100
BATCH_BYTES = 2 * 2**20


def source_of(key: str) -> str:
    """`uploads/source=crm/monday.jsonl` has the source `crm`; any other key is its own source."""
    found = re.search(r"/source=([^/]+)/", key)
    return found[1] if found else key


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{name}: over the limit of {MAX_FILE_BYTES:,} bytes a file; split it")


def staged(job: BatchJob) -> str:
    return f"staging/{job.file.id}/{job.number:06}.jsonl"


def ingest_file(pipeline: Pipeline, file: FileJob) -> Upload:
    """Read conversations, or index a catalogue, and record what was wrong with the file."""
    store = pipeline.store
    upload = Upload(file=file)
    known = None if store.records.save(upload.record()) else uploads.get_upload(store, file)
    if known and known.removed:
        return known
    upload.batches = 0
    try:
        with _open(pipeline, file) as stream:
            if file.key.startswith(layout.FACETS):
                extend = file.key.startswith(layout.ADDED_FACETS)
                made = pipeline.catalogues.publish(stream, file.key, extend=extend, order=file.order)
                upload.catalogue = made.version
            else:
                upload.batches = _split(pipeline, file, _read(pipeline, stream, upload))
    except InputError as error:
        upload.add_problem(str(error))
    store.records.put_all([upload.record()])
    return upload


def ingest_batch(pipeline: Pipeline, job: BatchJob) -> None:
    blobs = pipeline.store.blobs
    try:
        lines = pipeline.store.read(staged(job)).split(b"\n")
    except NotFoundError:
        return  # a repeat of one that was finished
    _take(pipeline, job, lines)
    blobs.clear(staged(job))


def _open(pipeline: Pipeline, file: FileJob) -> BinaryIO:
    check_size(file.key, file.size)
    try:
        return pipeline.store.blobs.open(file.key, file.version)
    except NotFoundError:
        raise InputError(f"{file.key}: removed before it could be read") from None


def _read(pipeline: Pipeline, stream: BinaryIO, upload: Upload) -> Iterator[bytes]:
    settings = pipeline.services.settings
    for found in read_stream(stream, upload.file.key, ReadOptions.parse(settings.speakers, settings.columns)):
        if isinstance(found, Conversation):
            upload.conversations += 1
            yield found.model_dump_json().encode()
        else:
            upload.add_problem(str(found))


def _split(pipeline: Pipeline, file: FileJob, lines: Iterator[bytes]) -> int:
    slices = batches(lines, BATCH_CONVERSATIONS, limit=BATCH_BYTES, size=len)
    first = list(islice(slices, 2))
    if len(first) == 1:
        _take(pipeline, BatchJob(file=file, number=0), first[0])
        return 1
    count = 0
    for count, batch in enumerate(chain(first, slices), 1):
        job = BatchJob(file=file, number=count - 1)
        pipeline.store.blobs.put(staged(job), b"\n".join(batch))
        pipeline.store.send("uploads", [job], file.id)
    return count


def _take(pipeline: Pipeline, job: BatchJob, lines: list[bytes]) -> None:
    store, file = pipeline.store, job.file
    receipt = uploads.address(file, "batch", job.number)
    if store.records.get(*receipt):
        return
    source, catalogue, prompts = source_of(file.key), pipeline.catalogues.live(), pipeline.lineups.live()
    keyed = [(key_for(found, source), found) for found in map(Conversation.model_validate_json, lines)]
    # Whether or not it is scored, a deletion must be able to name the file.
    store.records.put_all(
        Record(layout.group(key), f"{layout.HOLDER}#{file.id}", file.model_dump(exclude={"format"}))
        for key, _ in keyed
    )
    keys: list[str] = []
    work: list[RouteJob] = []
    for place, (key, conversation) in enumerate(keyed):
        if is_sampled(key, pipeline.settings.sample_percent):
            order = f"{file.order}#{job.number:06}#{place:03}"
            arrival = Arrival(source, file.at, order, catalogue, prompts, file.id)
            work += accept(store, key, conversation, arrival)[1]
            keys.append(key)
    store.send("route", work, file.id)
    store.records.put_all([Record(*receipt, {"keys": keys, "skipped": len(keyed) - len(keys)})])
