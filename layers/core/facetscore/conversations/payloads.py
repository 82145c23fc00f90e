"""The bodies that logs hold: what was sent to a model or an application, and what came back."""

import json
import re
from typing import Any

from facetscore.conversations.blocks import plain, said
from facetscore.conversations.draft import Message
from facetscore.conversations.messages import messages_of, speaker_of
from facetscore.tabular import key

_SYSTEM_KEYS = ("system", "system_prompt", "instructions", "preamble", "context", "documents")
# Keys that lead to the text, by their last word, likeliest first.
_LEADS = {
    "user": "messages contents question query prompt message input text content kwargs args",
    "assistant": "choices message messages answer response reply completion generation output text "
    "content result results outputs generations candidates",
}


def decoded(value: Any) -> Any:
    """A value that may have been JSON-encoded, even twice."""
    while isinstance(value, str) and re.match(r'\s*(["\[{]|null$)', value):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            break
    return value


def system_of(body: dict[str, Any]) -> list[Message]:
    return [m for name in _SYSTEM_KEYS if body.get(name) for m in said("system", plain(body[name]))]


def messages_in(body: Any, speaker: str) -> list[Message]:
    """The messages in a body. Bare text is `speaker`'s; data that holds no text gives none."""
    if isinstance(body, list):
        if any(map(speaker_of, body)):
            # Some tracers list the tools on offer among the messages.
            return messages_of([item for item in body if not isinstance(item.get("function"), dict)])
        if body and all(isinstance(item, dict) and "type" in item for item in body):
            return said(speaker, body)
        return messages_in(body[0], speaker) if body else []
    if not isinstance(body, dict):
        return said(speaker, body) if isinstance(body, str) else []
    if speaker_of(body):
        return messages_of([body])
    system = system_of(body) if speaker == "user" else []
    names = [(key(name).rpartition("_")[2], name) for name in body if name not in _SYSTEM_KEYS]
    for lead in _LEADS[speaker].split():
        for name in (name for word, name in names if word == lead):
            if messages := messages_in(body[name], speaker):
                return system + messages
    return []
