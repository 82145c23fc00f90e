"""A request to a chat API, logged with its response."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations.draft import Call
from facetscore.conversations.payloads import messages_in
from facetscore.conversations.times import moment

NAME = "request log"


def recognises(record: dict[str, Any]) -> bool:
    if "response" not in record and "choices" not in record:
        return False
    if "id" in record and isinstance(record.get("response"), str):  # A row of a test set.
        return False
    request = record.get("request", record)
    return isinstance(request, dict) and isinstance(request.get("messages"), list)


def read(record: dict[str, Any]) -> Iterator[Call]:
    request, response = record.get("request", record), record.get("response", record)
    created = response.get("created") if isinstance(response, dict) else None
    yield Call(
        messages_in(request, "user"),
        messages_in(response, "assistant"),
        moment(record.get("timestamp") or created),
        session=record.get("conversation_id") or record.get("session_id") or "",
        metadata={"model": request.get("model"), **(record.get("metadata") or {})},
    )
