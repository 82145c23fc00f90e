"""A standard SQS queue."""

from collections.abc import Sequence
from typing import Any

from facetscore.aws.leftovers import until_done
from facetscore.storage.batches import batches

_DEPTHS = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]


class SqsQueue:
    def __init__(self, client: Any, url: str) -> None:
        self._sqs = client
        self._url = url

    def send(self, bodies: Sequence[str], group: str) -> None:
        for batch in batches(bodies, 10, limit=2**20, size=lambda body: len(body.encode())):
            entries = [
                {"Id": str(at), "MessageBody": body, "MessageGroupId": group} for at, body in enumerate(batch)
            ]
            until_done(self._send, entries, "sending messages")

    def depth(self) -> int:
        reply = self._sqs.get_queue_attributes(QueueUrl=self._url, AttributeNames=_DEPTHS)
        return sum(int(reply["Attributes"][name]) for name in _DEPTHS)

    def delay(self, receipt: str, seconds: int) -> None:
        """Have a received message come back after this long."""
        self._sqs.change_message_visibility(
            QueueUrl=self._url, ReceiptHandle=receipt, VisibilityTimeout=seconds
        )

    def _send(self, entries: list[dict[str, str]]) -> list[dict[str, str]]:
        reply = self._sqs.send_message_batch(QueueUrl=self._url, Entries=entries)
        failed = {entry["Id"] for entry in reply.get("Failed", ())}
        return [entry for entry in entries if entry["Id"] in failed]
