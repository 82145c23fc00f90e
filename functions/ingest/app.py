"""Reads uploaded files, and the batches that large ones are cut into."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.ingest import ingest_batch, ingest_file
from facetscore.pipeline.jobs import BatchJob, FileJob

pipeline = cache(from_environment)


def work(pipeline: Pipeline, job: FileJob | BatchJob) -> dict[str, int]:
    if isinstance(job, BatchJob):
        ingest_batch(pipeline, job)
        return {"Batches": 1}
    upload = ingest_file(pipeline, job)
    return {"Conversations": upload.conversations, "ReadProblems": upload.problem_count}


def handler(event: Event, context: LambdaContext) -> Any:
    return consume(pipeline(), work, event, context)
