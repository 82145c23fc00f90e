"""Amazon Connect chat transcripts, and Contact Lens analyses of calls and chats."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import said
from facetscore.conversations.draft import Draft, Message
from facetscore.conversations.payloads import decoded
from facetscore.conversations.times import moment
from facetscore.tabular import key

NAME = "Amazon Connect"

_INTERACTIVE = "application/vnd.amazonaws.connect.message.interactive"


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("Transcript", record.get("Segments")), list)


def read(record: dict[str, Any]) -> Iterator[Draft]:
    # The real-time API wraps each item in a segment.
    items = record.get("Transcript") or [
        s["Transcript"] for s in record.get("Segments", ()) if "Transcript" in s
    ]
    roles = {p["ParticipantId"]: p.get("ParticipantRole") for p in record.get("Participants") or ()}
    messages: list[Message] = []
    for item in items:
        if key(item.get("Type", "MESSAGE")) != "message" or ".event." in item.get("ContentType", ""):
            continue
        role = item.get("ParticipantRole") or roles.get(item["ParticipantId"]) or item["ParticipantId"]
        time = moment(item.get("AbsoluteTime") or item.get("Time", {}).get("AbsoluteTime"))
        # Connect's SYSTEM is the flow or the bot, speaking to the customer.
        messages += said("bot" if key(role) == "system" else role, _text(item), time)
    # GetTranscript can list the newest first.
    if all(message.time for message in messages):
        messages.sort(key=lambda message: message.time or 0)
    contact = record.get("ContactId") or record.get("CustomerMetadata", {}).get("ContactId")
    if messages:
        metadata = {"channel": record.get("Channel"), "language": record.get("LanguageCode")}
        yield Draft(messages, contact or record.get("InitialContactId"), metadata, "global")


def _text(item: dict[str, Any]) -> Any:
    content = item.get("Content")
    if item.get("ContentType", "").startswith(_INTERACTIVE) and isinstance(card := decoded(content), dict):
        return card.get("data", {}).get("content", {}).get("title") or card.get("action") or content
    return content
