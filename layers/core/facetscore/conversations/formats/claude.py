"""Claude.ai's data export."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import said
from facetscore.conversations.draft import Draft, Message
from facetscore.conversations.formats.tree import branch
from facetscore.conversations.times import moment

NAME = "Claude export"


def recognises(record: dict[str, Any]) -> bool:
    return "chat_messages" in record


def read(record: dict[str, Any]) -> Iterator[Draft]:
    items = record["chat_messages"] or []
    if items and items[-1].get("parent_message_uuid"):
        leaf = record.get("current_leaf_message_uuid") or items[-1]["uuid"]
        items = branch({item["uuid"]: item for item in items}, leaf, "parent_message_uuid")
    messages: list[Message] = []
    for item in items:
        messages += said("tool", [file.get("extracted_content") for file in item.get("attachments") or ()])
        # `text` mixes in thinking and placeholders; only old exports lack `content`.
        messages += said(
            str(item["sender"]), item.get("content") or item.get("text"), moment(item.get("created_at"))
        )
    if any(message.speaker != "tool" for message in messages):
        yield Draft(messages, record.get("uuid"), {"model": record.get("model")}, "global")
