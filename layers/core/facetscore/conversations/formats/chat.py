"""A list of messages: ours, OpenAI chat and fine-tuning, Anthropic Messages, and ShareGPT."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations.draft import Draft, Message
from facetscore.conversations.messages import messages_of, speaker_of
from facetscore.conversations.payloads import decoded, messages_in, system_of
from facetscore.conversations.times import moment

NAME = "chat"

_LISTS = (
    "turns",
    "messages",
    "conversations",
    "conversation",
    "dialogue",
    "dialog",
    "transcript",
    "contents",
    "items",
    "input",
)
_NOT_METADATA = {
    *_LISTS,
    "id",
    "conversation_id",
    "context",
    "system",
    "instructions",
    "metadata",
    "tools",
    "response",
}


def recognises(record: dict[str, Any]) -> bool:
    return _messages(record) is not None


def _messages(record: dict[str, Any]) -> Any:
    for name in _LISTS:
        if name in record:
            value = decoded(record[name]) if name in ("turns", "messages") else record[name]
            if isinstance(value, list | tuple) and (
                name in ("turns", "messages") or any(map(speaker_of, value))
            ):
                # Under `input`, beside other things than a request has, they are a tracer's.
                return value if name != "input" or "output" not in record else None
    # OpenAI's preference fine-tuning.
    return record["input"]["messages"] + record["preferred_output"] if "preferred_output" in record else None


def read(record: dict[str, Any]) -> Iterator[Draft]:
    messages = messages_of(_messages(record))
    if record.keys() <= {"id", "turns", "messages"}:
        yield Draft(messages, record.get("id"))
        return
    # LLaMA-Factory's preference data keeps the last reply apart.
    if isinstance(record.get("chosen"), dict):
        messages += messages_of([record["chosen"]])
    messages += messages_in(record.get("response"), "assistant")
    if (time := moment(record.get("timestamp") or record.get("created_at"))) and not any(
        m.time for m in messages
    ):
        messages = [Message(speaker, text, time) for speaker, text, _ in messages]
    metadata = {name: value for name, value in record.items() if name not in _NOT_METADATA}
    if isinstance(given := decoded(record.get("metadata")), dict):
        metadata.update(given)
    yield Draft(system_of(record) + messages, record.get("conversation_id", record.get("id")), metadata)
