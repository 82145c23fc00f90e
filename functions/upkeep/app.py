"""On a schedule: stalled work, trends, retention and audits. From the dead letters: failing their work."""

from collections import Counter
from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.handling import Event, consume, logger, publish
from facetscore.aws.wiring import from_environment
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.jobs import Job
from facetscore.pipeline.logs import describe
from facetscore.pipeline.score import JUDGE_TROUBLE
from facetscore.pipeline.upkeep import bury, upkeep
from facetscore.prompts.policy import load_policy
from facetscore.prompts.schedule import daily

# In milliseconds. A step of an audit may wait for the judge and then for the auditor.
SWEEP_RESERVE, AUDIT_RESERVE = 60_000, 150_000

policy = cache(load_policy)


@cache
def pipeline() -> Pipeline:
    policy()  # so that a bad setting stops the function before any work
    return from_environment()


def work(pipeline: Pipeline, job: Job) -> dict[str, int]:
    bury(pipeline.store, job)
    return {"DeadLetters": 1}


def handler(event: Event, context: LambdaContext) -> Any:
    if "Records" in event:
        return consume(pipeline(), work, event, context)
    counts: Counter[str] = Counter()
    for step in upkeep(pipeline()):
        counts[step] += 1
        if context.get_remaining_time_in_millis() < SWEEP_RESERVE:
            break  # the next run goes on
    try:
        if step := daily(
            pipeline(), policy(), lambda: context.get_remaining_time_in_millis() > AUDIT_RESERVE
        ):
            counts[step] += 1
    except JUDGE_TROUBLE as error:
        counts["AuditFailures"] += 1
        logger.warning("audit deferred", extra={"error": describe(error)})
    publish(counts)
    return counts
