"""What the queue-fed functions share: partial batch failures, back-off, logs and metrics."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, cast

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit
from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.messages import jobs_in
from facetscore.aws.sqs import SqsQueue
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.logs import describe
from facetscore.pipeline.score import JUDGE_TROUBLE
from facetscore.pipeline.store import QueueName

Event = dict[str, Any]
# Does a job and returns what to count of it.
Work = Callable[[Pipeline, Any], Mapping[str, int]]

FIRST_WAIT, LONGEST_WAIT = 10, 900

logger = Logger(service="facetscore")


class Deferred(Exception):
    """The message goes back to its queue. Unlike the exception behind it, this one holds no text."""


def consume(pipeline: Pipeline, work: Work, event: Event, context: LambdaContext) -> Any:
    """Work through a batch. Once the judge fails or half the time is gone, the rest goes back untried."""
    half_time = context.get_remaining_time_in_millis() / 2
    counts: Counter[str] = Counter()

    def handle(record: SQSRecord) -> None:
        receives = int(record.attributes.approximate_receive_count)
        if not counts["JudgeFailures"] and context.get_remaining_time_in_millis() > half_time:
            about = {"message_id": record.message_id, "receives": receives}
            try:
                for job in jobs_in(record.body):
                    about |= job.model_dump(include={"kind", "key", "version", "turn", "number"})
                    done = work(pipeline, job)
                    counts.update(done)
                    logger.info("done", extra={**about, **done})
                return
            except Exception as error:
                counts["JudgeFailures" if isinstance(error, JUDGE_TROUBLE) else "Failures"] += 1
                logger.warning("deferred", extra={**about, "error": describe(error)})
        # Left alone, it would come back only after the visibility timeout, which is long.
        name = cast(QueueName, record.event_source_arn.rpartition("-")[2])
        if isinstance(queue := pipeline.store.queues.get(name), SqsQueue):
            queue.delay(record.receipt_handle, min(FIRST_WAIT * 2 ** (receives - 1), LONGEST_WAIT))
        raise Deferred

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    response = process_partial_response(event, handle, processor, context)
    publish(counts)
    return response


def publish(counts: Mapping[str, int]) -> None:
    if counts:
        metrics = EphemeralMetrics()
        for name, count in counts.items():
            metrics.add_metric(name, MetricUnit.Count, count)
        metrics.flush_metrics()
