"""Three places where moto's cost grows with all that it stores. Its answers stay the same."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from moto.dynamodb.models.table import Table
from moto.s3.models import FakeKey
from moto.sqs.models import Message, SQSBackend

_MOTOS_QUERY = Table.query


@contextmanager
def quick_moto() -> Iterator[None]:
    with (
        # It counts the whole queue for each message of a receive.
        patch.object(SQSBackend, "is_message_valid_based_on_retention_period", _is_retained),
        # It copies every object in the bucket to list the versions under one prefix, and keeps the copies.
        patch.object(FakeKey, "__deepcopy__", lambda key, memo: key, create=True),
        # It sorts the whole table for each query, and then sorts what matched.
        patch.object(Table, "query", _query),
    ):
        yield


def _query(table: Table, hash_key: Any, *rest: Any, **named: Any) -> Any:
    is_of_an_index = rest[6]
    partitions = list(table.items.values()) if is_of_an_index else [table.items.get(hash_key, {})]
    view = object.__new__(Table)
    vars(view).update(vars(table), all_items=lambda: [item for p in partitions for item in list(p.values())])
    return _MOTOS_QUERY(view, hash_key, *rest, **named)


def _is_retained(backend: SQSBackend, queue_name: str, message: Message) -> bool:
    kept_seconds = int(backend.get_queue(queue_name).message_retention_period)
    return (message.sent_timestamp or 0) / 1000 + kept_seconds > time.time()
