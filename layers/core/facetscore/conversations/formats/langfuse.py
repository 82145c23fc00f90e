"""Langfuse traces and observations: table exports, single downloads, blob exports and API pages."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations.blocks import as_text, said
from facetscore.conversations.draft import Call
from facetscore.conversations.payloads import decoded, messages_in
from facetscore.conversations.speakers import ROLES
from facetscore.conversations.times import moment
from facetscore.tabular import key

NAME = "Langfuse"

_MARKS = {"traceId", "trace_id", "sessionId", "bookmarked", "projectId", "project_id", "environment"}
_METADATA = ("model", "release", "version", "environment", "tags")


def recognises(record: dict[str, Any]) -> bool:
    if isinstance(record.get("trace"), dict) or isinstance(record.get("traces"), list):
        return True
    return {"id", "input", "output"} <= record.keys() and not _MARKS.isdisjoint(record)


def read(record: dict[str, Any]) -> Iterator[Call]:
    if "traces" in record:  # A whole session.
        for trace in record["traces"]:
            yield from read({"trace": {"sessionId": record.get("id"), **trace}})
        return
    trace = record["trace"] if isinstance(record.get("trace"), dict) else record
    yield from _call(trace, None)
    for observation in decoded(record.get("observations") or trace.get("observations")) or ():
        # The API lists some by id alone.
        if isinstance(observation, dict):
            yield from _call(observation, trace.get("id"))


def _call(record: dict[str, Any], trace: str | None) -> Iterator[Call]:
    row = {key(name): value for name, value in record.items()}
    generation = row.get("type") == "GENERATION"
    if not generation and row.get("parent_observation_id"):
        return
    sent = messages_in(decoded(row.get("input")), "user")
    output = decoded(row.get("output"))
    reply = messages_in(output, "assistant")
    if generation and output and not reply and "role" not in output:
        reply = said("assistant", as_text(output))  # A structured answer.
    # A graph's output is its whole state, with the input at its start.
    asked = [at for at, message in enumerate(reply, 1) if ROLES.get(message.speaker) == "user"]
    if asked:
        sent, reply = reply[: asked[-1]], reply[asked[-1] :]
    metadata = decoded(row.get("metadata"))
    yield Call(
        sent,
        reply,
        moment(row.get("start_time") or row.get("timestamp")),
        id=f"{row.get('type')}/{row['id']}" if row.get("id") else "",
        trace=row.get("trace_id") or trace or row.get("id", ""),
        session=row.get("session_id") or "",
        metadata={
            **(metadata if isinstance(metadata, dict) else {}),
            "model": row.get("provided_model_name"),
            **{name: decoded(row[name]) for name in _METADATA if row.get(name)},
        },
        outer=not generation,
    )
