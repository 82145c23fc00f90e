"""Turns a facet CSV into the live catalogue."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.ingest import ingest_file
from facetscore.pipeline.jobs import FileJob

pipeline = cache(from_environment)


def work(pipeline: Pipeline, job: FileJob) -> dict[str, int]:
    return {"Catalogues" if ingest_file(pipeline, job).catalogue else "ReadProblems": 1}


def handler(event: Event, context: LambdaContext) -> Any:
    return consume(pipeline(), work, event, context)
