"""Faults in what a handler calls: AWS and the judge."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from botocore.client import BaseClient
from botocore.exceptions import ClientError

from infra.local.template import Tree

HANG_SECONDS = 1.2
# The chance of each fault in one invocation.
_CHANCES = {"killed before a call": 0.05, "killed after a call": 0.07, "throttled": 0.08, "reply lost": 0.04}
_PARTIAL = 0.1
_THROTTLES = {
    "dynamodb": "ProvisionedThroughputExceededException",
    "sqs": "RequestThrottled",
    "s3": "SlowDown",
}


class Killed(BaseException):
    """Like the end of a process, it runs no `except Exception`."""


class Mischief:
    def __init__(self, seed: int) -> None:
        self.counts: Counter[str] = Counter()
        self._rng = random.Random(seed)
        # The judge's threads draw from their own, so that they do not disturb the rest.
        self._judge_rng = random.Random(seed)

    def strikes(self, fault: str, chance: float) -> bool:
        if struck := self._rng.random() < chance:
            self.counts[fault] += 1
        return struck

    def judge(self, path: str) -> int | float | None:
        faults = {"judge 429": 429, "judge 500": 500, "judge hung": HANG_SECONDS, "": None}
        (name,) = self._judge_rng.choices(list(faults), [4, 4, 0.3, 91.7])
        self.counts.update([name] if name else [])
        return faults[name]

    @contextmanager
    def invocation(self) -> Iterator[None]:
        """Faults are raised above boto3's own retries, as if those had run out."""
        real: Callable[..., Tree] = BaseClient._make_api_call
        (fault,) = self._rng.choices([*_CHANCES, None], [*_CHANCES.values(), 1 - sum(_CHANCES.values())])
        calls_to_go = int(2 ** self._rng.uniform(0, 7))

        def call(client: Any, operation: str, parameters: Tree) -> Tree:
            nonlocal calls_to_go
            calls_to_go -= 1
            if calls_to_go or not fault:
                return self._in_part(operation, parameters, lambda part: real(client, operation, part))
            self.counts[fault] += 1
            if fault in ("killed after a call", "reply lost"):
                real(client, operation, parameters)
            if fault.startswith("killed"):
                raise Killed
            code = _THROTTLES.get(client.meta.service_model.service_name) if fault == "throttled" else None
            raise ClientError({"Error": {"Code": code or "ServiceUnavailable"}}, operation)

        with patch.object(BaseClient, "_make_api_call", call):
            yield

    def _in_part(self, operation: str, parameters: Tree, call: Callable[[Tree], Tree]) -> Tree:
        """Batch calls answer 200 with some entries not done."""
        if operation == "BatchWriteItem" and self.strikes("write in part", _PARTIAL):
            ((table, requests),) = parameters["RequestItems"].items()
            done, left = self._cut(requests)
            if done:
                call({"RequestItems": {table: done}})
            return {"UnprocessedItems": {table: left}}
        if operation == "SendMessageBatch" and self.strikes("send in part", _PARTIAL):
            done, left = self._cut(parameters["Entries"])
            if done:
                call(parameters | {"Entries": done})
            return {"Failed": [{"Id": entry["Id"], "SenderFault": False} for entry in left]}
        if operation == "PutEvents" and self.strikes("event refused", _PARTIAL):
            return {"FailedEntryCount": 1}
        return call(parameters)

    def _cut(self, entries: list[Tree]) -> tuple[list[Tree], list[Tree]]:
        shuffled = self._rng.sample(entries, len(entries))
        at = self._rng.randrange(len(entries))
        return shuffled[:at], shuffled[at:]
