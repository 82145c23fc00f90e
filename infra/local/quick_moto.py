"""Two places where moto's cost grows with all that it stores. Its answers stay the same."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from moto.s3.models import FakeKey
from moto.sqs.models import Message, SQSBackend


@contextmanager
def quick_moto() -> Iterator[None]:
    with (
        # It counts the whole queue for each message of a receive.
        patch.object(SQSBackend, "is_message_valid_based_on_retention_period", _is_retained),
        # It copies every object in the bucket to list the versions under one prefix, and keeps the copies.
        patch.object(FakeKey, "__deepcopy__", lambda key, memo: key, create=True),
    ):
        yield


def _is_retained(backend: SQSBackend, queue_name: str, message: Message) -> bool:
    kept_seconds = int(backend.get_queue(queue_name).message_retention_period)
    return (message.sent_timestamp or 0) / 1000 + kept_seconds > time.time()
