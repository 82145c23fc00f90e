"""Amazon Bedrock's model invocation logs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import said
from facetscore.conversations.draft import Call, Message
from facetscore.conversations.messages import messages_of
from facetscore.conversations.payloads import decoded, messages_in, system_of
from facetscore.conversations.times import moment
from facetscore.errors import InputError

NAME = "Bedrock log"

# How Claude's text completions, Llama 3, Titan and Mistral mark the speakers inside one prompt.
_SPEAKER = re.compile(
    r"(?:^|\n\n)(Human|Assistant):|<\|start_header_id\|>(\w+)<\|end_header_id\|>|(?:^|\n)(User|Bot):|(\[/?INST\])"
)
_TOKENS = re.compile(r"<\|(?:begin_of_text|eot_id)\|>|</?s>")
_INSTRUCTION = {"[INST]": "user", "[/INST]": "assistant"}


def recognises(record: dict[str, Any]) -> bool:
    return record.get("schemaType") == "ModelInvocationLog"


def read(record: dict[str, Any]) -> Iterator[Call]:
    request, response = _body(record, "input"), _body(record, "output")
    if not isinstance(request, dict):
        return
    reply = _streamed(response) if isinstance(response, list) else messages_in(response, "assistant")
    if "messages" in request:
        sent = messages_of(request["messages"])
    elif not reply:  # An embedding or an image.
        return
    elif "message" in request:
        sent = messages_of(request.get("chat_history") or []) + said("user", request["message"])
    else:
        sent = _prompt(request.get("prompt") or request.get("inputText")) or messages_in(request, "user")
        reply = [message._replace(text=message.text.strip()) for message in reply]
    tags = record.get("requestMetadata") or {}
    names = ("conversation_id", "conversationId", "session_id", "sessionId")
    yield Call(
        system_of(request) + sent,
        reply,
        moment(record.get("timestamp")),
        id=record.get("requestId", ""),
        session=next((tags[name] for name in names if name in tags), ""),
        metadata={"model": record.get("modelId"), **tags},
    )


def _body(record: dict[str, Any], side: str) -> Any:
    part = record.get(side) or {}
    if f"{side}BodyJson" not in part and f"{side}BodyS3Path" in part:
        raise InputError(
            f"the call's {side} was too large for the log, which holds only its {side}BodyS3Path"
        )
    return decoded(part.get(f"{side}BodyJson"))


def _prompt(text: str | None) -> list[Message]:
    text = _TOKENS.sub("", text or "")
    labels = list(_SPEAKER.finditer(text))
    if not labels:
        return said("user", text)
    messages = said("system", text[: labels[0].start()].strip())
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), None], strict=True):
        name = next(filter(None, label.groups()))
        messages += said(_INSTRUCTION.get(name, name), text[label.end() : end].strip())
    return messages


def _streamed(events: list[Any]) -> list[Message]:
    """A reply from its deltas. Those of one block join with nothing between them."""
    blocks: dict[int, list[str]] = defaultdict(list)
    for event in events:
        event = event.get("contentBlockDelta", event)
        choice = (event.get("choices") or event.get("outputs") or [event])[0]
        delta = choice.get("delta") or choice.get("message") or choice
        names = ("text", "content", "completion", "generation", "outputText")
        if text := next((delta[name] for name in names if isinstance(delta.get(name), str)), None):
            blocks[event.get("contentBlockIndex", event.get("index", 0))].append(text)
    return said("assistant", ["".join(pieces) for pieces in blocks.values()])
