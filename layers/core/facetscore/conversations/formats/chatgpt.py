"""ChatGPT's data export: a tree of messages, of which the branch last shown counts."""

import re
from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import plain, said
from facetscore.conversations.draft import SPOKEN, Draft, Message
from facetscore.conversations.formats.tree import branch
from facetscore.conversations.times import moment
from facetscore.tabular import key

NAME = "ChatGPT export"

# Citations and widgets, which the page draws in place of these private-use characters.
_MARKER = re.compile("\ue200cite\ue202[^\ue200\ue201]*\ue201")


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict)


def read(record: dict[str, Any]) -> Iterator[Draft]:
    if not (nodes := record["mapping"]):
        return
    leaf = record.get("current_node", "")
    if leaf not in nodes:
        leaf = max(reversed(nodes), key=lambda n: (nodes[n].get("message") or {}).get("create_time") or 0)
    shown = [node["message"] for node in branch(nodes, leaf, "parent") if node.get("message")]
    messages = [message for node in shown for message in _messages(node)]
    if any(message.speaker in SPOKEN for message in messages):
        models = [model for node in shown if (model := (node.get("metadata") or {}).get("model_slug"))]
        metadata = {"model": models[-1] if models else record.get("default_model_slug")}
        yield Draft(messages, record.get("conversation_id") or record.get("id"), metadata, "global")


def _messages(node: dict[str, Any]) -> list[Message]:
    role, content = key(node["author"]["role"]), node.get("content") or {}
    kind = content.get("content_type", "text")
    if kind == "user_editable_context":
        return said("system", [content.get("user_profile"), content.get("user_instructions")])
    if kind in ("thoughts", "reasoning_recap") or node.get("channel") == "analysis":
        return []
    hidden = (node.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    to_a_tool = node.get("recipient") not in (None, "all")
    if role != "system" and (
        hidden or to_a_tool or role not in SPOKEN or kind not in ("text", "multimodal_text")
    ):
        role = "tool"
    parts = content.get("parts") or [plain(content.get("text") or content.get("result"))]
    parts = [_MARKER.sub("", part) if isinstance(part, str) else part for part in parts]
    return said(role, parts, moment(node.get("create_time")))
