"""Chooses the facets of each turn."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.jobs import RouteJob
from facetscore.pipeline.route import route

pipeline = cache(from_environment)


def work(pipeline: Pipeline, job: RouteJob) -> dict[str, int]:
    return {"TurnsRouted": route(pipeline, job)}


def handler(event: Event, context: LambdaContext) -> Any:
    return consume(pipeline(), work, event, context)
