"""A message's content: a string, or blocks as OpenAI, Anthropic, Bedrock and OpenTelemetry write them."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from facetscore.conversations.draft import Message
from facetscore.errors import InputError
from facetscore.tabular import key

_TEXT_TYPES = {"text", "input_text", "output_text", "refusal", "audio_transcription"}
# By their endings, as in `server_tool_use` and `web_search_tool_result`.
_CALL_TYPES = ("tool_use", "tool_call", "function", "function_call")
_RESULT_TYPES = ("result", "call_response", "call_output", "function_response", "document")
_RESULT_KEYS = ("text", "json", "content", "response", "output", "result", "source", "title")


def said(speaker: str, content: Any, time: datetime | None = None) -> list[Message]:
    """One message with the content's text, after the tool calls and results that led to it."""
    if isinstance(content, str | int | float):
        return [Message(speaker, str(content), time)] if str(content).strip() else []
    if isinstance(content, dict) and content and not content.keys() & {"type", "text"}:
        raise InputError("a message's content is neither text nor a list of blocks")
    before: list[Message] = []
    after: list[Message] = []
    texts: list[str] = []
    for block in [content] if isinstance(content, dict) else content or ():
        for spoken, text in _parts(block):
            if spoken and text.strip():
                texts.append(text)
                before += after
                after = []
            elif text.strip():
                after.append(Message("tool", text))
    return [*before, *said(speaker, "\n".join(texts), time), *after]


def _parts(block: Any) -> Iterator[tuple[bool, str]]:
    """(whether it was said, text). Thinking, images and audio give nothing."""
    if block is None or isinstance(block, str):
        yield True, block or ""
        return
    # A Bedrock block has no type: its one key names its kind.
    kind = block.get("type") or block.get("content_type")
    if not kind and "text" in block:
        kind = "thinking" if block.get("thought") else "text"
    for name, body in [(key(kind), block)] if kind else [(key(k), v) for k, v in block.items()]:
        if name in _TEXT_TYPES:
            text = body.get("text") or body.get("content") or body.get("refusal") or ""
            yield True, text["value"] if isinstance(text, dict) else text
        elif name in ("guard_content", "citations_content"):
            yield True, plain(body)
        elif name.endswith(_CALL_TYPES):
            yield False, tool_call(body)
        elif name.endswith(_RESULT_TYPES):
            yield False, plain(body)


def tool_call(call: Any) -> str:
    call = call.get("function") or call.get("custom") or call
    arguments = next((call[name] for name in ("arguments", "input", "args") if name in call), "")
    return f"{call.get('name') or 'tool'}({as_text(arguments)})"


def plain(value: Any) -> str:
    """The readable text of a tool result or a passage."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(plain, value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if value.get("type") == "text" and "data" in value:
        return as_text(value["data"])
    if found := next((name for name in _RESULT_KEYS if value.get(name)), None):
        is_data = found in ("json", "response", "output", "result")
        return as_text(value[found]) if is_data else plain(value[found])
    is_block = value.keys() & {"type", "bytes", "image", "document", "video"}
    return "" if is_block else as_text(value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
