"""An imported record's fields, under the names that other tools and people give them."""

import json
import re
from contextlib import suppress
from itertools import chain
from typing import Any

from facetscore import tabular
from facetscore.conversations.reader import parse_conversation
from facetscore.datasets.items import Item
from facetscore.errors import InputError

# In order of preference.
PROMPT_NAMES = ("prompt", "instruction", "question", "query", "input", "text", "prompts", "questions")
_ANSWERS = ("answer", "expected_answer", "expected_output", "ideal", "reference", "output")
_NAMES = {
    "expected_behavior": ("expected_behaviour", "expected"),
    "category": ("type", "task"),
    "system": ("system_prompt",),
    "follow_ups": ("follow_up",),
    "id": ("question_id", "prompt_id"),
}
KNOWN_NAMES = {*PROMPT_NAMES, *_ANSWERS, *Item.model_fields, *chain(*_NAMES.values())}
# An answer of this many words or fewer is also a keyword.
_BARE_ANSWER = 4


def fields_of(record: Any) -> tuple[dict[str, Any], list[str]]:
    """The item's fields, and the record's keys that were not used."""
    if isinstance(record, str):
        return {"prompt": record}, []
    if not isinstance(record, dict | list):
        raise InputError("not a prompt: give text, or an object with `prompt`")
    given = {
        tabular.key(k): v for k, v in (record if isinstance(record, dict) else {"messages": record}).items()
    }
    has_prompt = not given.keys().isdisjoint(PROMPT_NAMES)
    given = {name: value for name, value in given.items() if name and not _is_blank(value)}

    def take(*names: str) -> Any:
        return next((given.pop(name) for name in names if name in given), None)

    fields = {"prompt": take(*PROMPT_NAMES) or ""}
    if isinstance(material := take("input", "context"), str):
        fields["prompt"] = f"{fields['prompt']}\n\n{material}"
    if isinstance(fields["prompt"], list):
        fields = _chat(fields["prompt"])
    elif not has_prompt:
        fields = _chat(take("messages", "turns", "conversations"))
    for name in Item.model_fields:
        if (value := take(name, *_NAMES.get(name, ()))) is not None:
            fields[name] = value
    if isinstance(answer := take(*_ANSWERS), str | int | float):
        fields.setdefault("expected_behavior", text := str(answer).strip())
        if len(text.split()) <= _BARE_ANSWER and len(text) <= 200:
            fields.setdefault("keywords", [text.rstrip(".")])
    return {name: _typed(name, value) for name, value in fields.items()}, list(given)


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _chat(said: Any) -> dict[str, Any]:
    """A list of texts is a prompt with its follow-ups. Of messages, the user's last is the prompt."""
    if not said:
        raise InputError("it has no `prompt` and no `messages`")
    if isinstance(said, list) and all(isinstance(text, str) for text in said):
        return {"prompt": said[0], "follow_ups": said[1:]}
    conversation = parse_conversation({"messages": said}, "messages")
    turns = conversation.turns
    last = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=None)
    if last is None:
        raise InputError("none of its messages is the user's")
    return {
        "system": conversation.context or "",
        "history": turns[:last],
        "prompt": turns[last].content,
        "expected_behavior": "\n".join(turn.content for turn in turns[last + 1 :]),
    }


def _typed(name: str, value: Any) -> Any:
    """A spreadsheet's cells are all text, and a JSON file's ids and answers are often numbers."""
    if name in ("keywords", "facets", "follow_ups", "flags", "history", "rewrites", "source"):
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, str):
            value = (
                [value]
                if name == "follow_ups"
                else filter(None, map(str.strip, re.split(r"[;\n]|,(?!\d{3})", value)))
            )
        return [_text(part) for part in value] if isinstance(value, list | filter) else value
    if name in ("expects_json", "should_refuse"):
        return value.strip() if isinstance(value, str) else value
    if name == "category" and isinstance(value, str):
        return tabular.key(value)
    return _text(value).strip() if name != "prompt" and isinstance(value, str) else _text(value)


def _text(value: Any) -> Any:
    return str(value) if type(value) in (int, float) else value
