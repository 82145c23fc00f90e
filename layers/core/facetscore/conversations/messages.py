"""Lists of messages, each with a speaker and content."""

from typing import Any

from facetscore.conversations.blocks import plain, said, tool_call
from facetscore.conversations.draft import Message
from facetscore.conversations.times import moment
from facetscore.errors import InputError

_SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author")
_CONTENT_KEYS = ("content", "parts", "value", "text", "message", "utterance", "body", "refusal")
_TEXTLESS_KEYS = {*_CONTENT_KEYS, "tool_calls", "function_call", "audio"}
# LangChain names the speaker in `type`.
_SPEAKER_TYPES = ("human", "ai", "system", "tool")


def speaker_of(item: Any) -> str | None:
    if not isinstance(item, dict):
        return None
    for name in _SPEAKER_KEYS:
        if isinstance(speaker := item.get(name), str | int):
            return str(speaker)
    return item["type"] if item.get("type") in _SPEAKER_TYPES else None


def messages_of(items: Any) -> list[Message]:
    if not isinstance(items, list | tuple):
        raise InputError("the messages must be a list")
    messages: list[Message] = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise InputError(f"message {number} is not an object with a role and content")
        role, text = item.get("role"), item.get("content")
        # Nearly every message is a string or one block of text, and the speed of reading rests on it.
        if type(text) is list and len(text) == 1 and type(text[0]) is dict:
            text = text[0].get("text") if len(text[0]) == 1 + (text[0].get("type") == "text") else None
        if len(item) == 2 and type(role) is type(text) is str and text.strip():
            messages.append(Message(role, text))
        else:
            messages += _message(item, number)
    return messages


def _message(item: dict[str, Any], number: int) -> list[Message]:
    speaker = speaker_of(item)
    if speaker is None:
        # OpenAI's Responses API lists tool calls and reasoning beside the messages.
        found = said("", [item]) if "type" in item else None
        if found is not None and all(message.speaker == "tool" for message in found):
            return found
        raise InputError(f"message {number} has no role")
    if len(item) > 1 and item.keys().isdisjoint(_TEXTLESS_KEYS):
        raise InputError(f"message {number} has no content")
    content = next((item[name] for name in _CONTENT_KEYS if item.get(name) not in (None, "")), None)
    if speaker == "tool":
        content = plain(content)
    elif content is None and item.get("audio"):
        content = item["audio"].get("transcript")
    time = item.get("timestamp") or item.get("created_at")
    messages = said(speaker, content, moment(time) if time else None)
    if item.get("context"):
        messages = said("tool", plain(item["context"])) + messages
    calls = item.get("tool_calls") or ([item["function_call"]] if item.get("function_call") else ())
    return messages + [Message("tool", tool_call(call)) for call in calls]
