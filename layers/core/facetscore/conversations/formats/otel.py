"""OpenTelemetry GenAI spans and events, as OTLP JSON or as the SDK's console exporter prints them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import said
from facetscore.conversations.draft import Call, Message
from facetscore.conversations.messages import messages_of
from facetscore.conversations.payloads import decoded, messages_in
from facetscore.conversations.times import moment
from facetscore.errors import InputError

NAME = "OpenTelemetry"

_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(role|content)")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_METADATA = {"model": "gen_ai.request.model", "service": "service.name", "version": "service.version"}


def recognises(record: dict[str, Any]) -> bool:
    return "resourceSpans" in record or "resourceLogs" in record or {"context", "attributes"} <= record.keys()


def read(record: dict[str, Any]) -> Iterator[Call | InputError]:
    for resource, span in _spans(record):
        try:
            yield from _call(span, _attributes(resource))
        except InputError as error:
            yield error


def _spans(record: dict[str, Any]) -> Iterator[tuple[Any, Any]]:
    if "context" in record:
        ids = {"traceId": record["context"]["trace_id"], "spanId": record["context"]["span_id"]}
        yield record.get("resource", {}), {**record, **ids}
    for group in record.get("resourceSpans", ()):
        for scope in group.get("scopeSpans", ()):
            yield from ((group.get("resource", {}), span) for span in scope.get("spans", ()))
    for group in record.get("resourceLogs", ()):
        events = defaultdict(list)
        for event in (event for scope in group.get("scopeLogs", ()) for event in scope.get("logRecords", ())):
            events[event.get("spanId") or id(event)].append(event)
        yield from ((group.get("resource", {}), {**same[0], "events": same}) for same in events.values())


def _call(span: dict[str, Any], resource: dict[str, Any]) -> Iterator[Call]:
    events = span.get("events", ())
    values = resource | {k: v for part in (*events, span) for k, v in _attributes(part).items()}
    sent = _listed(values, "input", "prompt", "user") or _from_events(events, reply=False)
    reply = _listed(values, "output", "completion", "assistant") or _from_events(events, reply=True)
    session = values.get("gen_ai.conversation.id") or values.get("session.id") or ""
    if sent or reply or session:
        yield Call(
            said("system", decoded(values.get("gen_ai.system_instructions"))) + sent,
            reply,
            moment(span.get("startTimeUnixNano") or span.get("timeUnixNano") or span.get("start_time")),
            id=f"{span.get('traceId')}/{span['spanId']}" if span.get("spanId") and (sent or reply) else "",
            trace=span.get("traceId", ""),
            session=session,
            metadata={name: values.get(attribute) for name, attribute in _METADATA.items()},
            outer=values.get("gen_ai.operation.name") in ("invoke_agent", "invoke_workflow"),
        )


def _listed(values: dict[str, Any], side: str, old_name: str, speaker: str) -> list[Message]:
    if items := decoded(values.get(f"gen_ai.{side}.messages")):
        if not isinstance(items, list):
            raise InputError(f"gen_ai.{side}.messages is not a JSON list; the exporter may have truncated it")
        # Several outputs are alternative replies.
        return messages_of(items if side == "input" else items[:1])
    numbered: dict[int, dict[str, Any]] = defaultdict(lambda: {"role": speaker})
    for name, value in values.items():
        if (found := _NUMBERED.fullmatch(name)) and found[1] == old_name:
            numbered[int(found[2])][found[3]] = value
    whole = decoded(values.get(f"gen_ai.{old_name}"))
    return messages_of([numbered[n] for n in sorted(numbered)]) or messages_in(whole, speaker)


def _from_events(events: Any, reply: bool) -> list[Message]:
    """Up to version 1.36 of the conventions, each message is an event."""
    messages: list[Message] = []
    for event in events:
        values = _attributes(event)
        name = event.get("eventName") or event.get("name") or values.get("event.name", "")
        body = _value(event.get("body", {})) or decoded(values.get("gen_ai.event.content")) or values
        if reply and name == "gen_ai.choice" and not int(body.get("index", 0)):
            message = decoded(body.get("message"))
            messages += messages_in(
                {"role": "assistant", **message} if isinstance(message, dict) else message, "assistant"
            )
        elif not reply and (found := _MESSAGE_EVENT.fullmatch(name)):
            content = decoded(body.get("content"))
            messages += said(found[1], content if isinstance(content, list) else body.get("content"))
    return messages


def _attributes(holder: dict[str, Any]) -> dict[str, Any]:
    pairs = holder.get("attributes") or {}
    return (
        pairs if isinstance(pairs, dict) else {pair["key"]: _value(pair.get("value", {})) for pair in pairs}
    )


def _value(value: dict[str, Any]) -> Any:
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values", ())]
    if "kvlistValue" in value:
        return _attributes({"attributes": value["kvlistValue"].get("values")})
    return next(iter(value.values()), None)
