"""Asks the judge, stores the scores, and closes finished conversations."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.jobs import ExplainJob, ScoreJob, SettleJob
from facetscore.pipeline.score import score

pipeline = cache(from_environment)


def work(pipeline: Pipeline, job: ScoreJob | SettleJob | ExplainJob) -> dict[str, int]:
    statuses = [stored.status for stored in score(pipeline, job)]
    return {"Scored": statuses.count("scored"), "Unscored": statuses.count("unscored")}


def handler(event: Event, context: LambdaContext) -> Any:
    return consume(pipeline(), work, event, context)
