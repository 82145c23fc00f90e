"""On a schedule: stalled work, trends and retention. From the dead letters: failing their work."""

from collections import Counter
from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume, publish
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.jobs import Job
from facetscore.pipeline.upkeep import bury, upkeep

pipeline = cache(from_environment)


def work(pipeline: Pipeline, job: Job) -> dict[str, int]:
    bury(pipeline.store, job)
    return {"DeadLetters": 1}


def handler(event: Event, context: LambdaContext) -> Any:
    if "Records" in event:
        return consume(pipeline(), work, event, context)
    counts: Counter[str] = Counter()
    for step in upkeep(pipeline()):
        counts[step] += 1
        if context.get_remaining_time_in_millis() < 60_000:
            break  # the next run goes on
    publish(counts)
    return counts
