"""From the names that files give speakers to their roles."""

from collections.abc import Iterable

from facetscore.conversations.draft import Message
from facetscore.conversations.options import ReadOptions
from facetscore.errors import InputError
from facetscore.tabular import key

_NAMES = {
    "user": "user human customer caller visitor end_user prompter you",
    "assistant": "assistant agent bot gpt ai chatbot chat_bot chatgpt chat_gpt claude model bard bing "
    "custom_bot supervisor support support_agent operator",
    "system": "system developer",
    "tool": "tool function function_call function_response observation tool_call tool_result "
    "tool_response ipython",
}
ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}


def with_roles(messages: list[Message], options: ReadOptions) -> list[Message]:
    """The messages with each speaker's name replaced by user, assistant, system or tool."""
    names = {message.speaker for message in messages}
    if not options.speakers and names <= _NAMES.keys():
        return messages
    roles = {name: options.speakers.get(key(name)) or ROLES.get(key(name), "text") for name in names}
    if unknown := {name for name in names if roles[name] == "text"}:
        raise unknown_speakers(unknown, names)
    return [Message(roles[m.speaker], m.text, m.time) for m in messages if roles[m.speaker] != "ignore"]


def unknown_speakers(unknown: Iterable[str], found: Iterable[str], hint: str = "") -> InputError:
    return InputError(
        f"unknown speaker {listing(sorted(unknown))} (found: {listing(sorted(found))}); say who is who with "
        f"--speakers NAME=user,NAME=assistant or the setting FACETSCORE_SPEAKERS{hint}"
    )


def listing(names: Iterable[str]) -> str:
    """Names for a message. One that reads like a sentence may be someone's words, and is not shown."""
    shown = [repr(name.strip()) if is_name(name) else "(a longer text)" for name in names]
    return ", ".join(shown[:20]) + (", ..." if len(shown) > 20 else "")


def is_name(text: str) -> bool:
    return len(text) <= 40 and len(text.split()) <= 4 and not text.rstrip().endswith((".", "?", "!"))
