"""Hands each record to its format."""

from collections.abc import Iterator
from typing import Any

from facetscore.conversations import limits
from facetscore.conversations.draft import Call, Draft, identifier
from facetscore.conversations.formats import (
    bedrock,
    chat,
    chatgpt,
    claude,
    connect,
    exchange,
    langfuse,
    otel,
    rows,
)
from facetscore.conversations.messages import speaker_of
from facetscore.conversations.options import ReadOptions
from facetscore.conversations.speakers import with_roles
from facetscore.errors import InputError

FORMATS = (exchange, chat, chatgpt, claude, bedrock, connect, otel, langfuse)
# Keys under which APIs and people put a list of records.
WRAPPERS = ("conversations", "data", "items", "records", "results")

Piece = Draft | Call | rows.Row | InputError


def read_record(record: Any, options: ReadOptions) -> Iterator[Piece]:
    """What a record holds, with an error for each part of it that cannot be read."""
    kind = "flat"
    try:
        if isinstance(record, dict):
            for module in FORMATS:
                if module.recognises(record):
                    kind = module.NAME
                    for piece in module.read(record):
                        yield _checked(piece, options) if isinstance(piece, Call) else piece
                    return
            inner = next((record[name] for name in WRAPPERS if isinstance(record.get(name), list)), None)
            yield from [rows.read(record, options)] if inner is None else read_record(inner, options)
        elif isinstance(record, list | tuple):
            is_chat = any(map(speaker_of, record)) and not rows.names_conversation(record[0])
            for item in [{"messages": record}] if is_chat else record:
                yield from read_record(item, options)
        elif isinstance(record, Draft | InputError):
            yield record
        else:
            raise InputError("not a conversation: expected an object, or a list of messages")
    except InputError as error:
        yield error
    except RecursionError:
        yield limits.too_deep()
    except (AttributeError, LookupError, TypeError, ValueError):
        # The formats take a record's documented shape for granted; here is where any other is reported.
        yield InputError(f"a field of this {kind} record is missing or of the wrong type")


def _checked(call: Call, options: ReadOptions) -> Call:
    call.sent, call.reply = with_roles(call.sent, options), with_roles(call.reply, options)
    call.id, call.trace, call.session = map(identifier, (call.id, call.trace, call.session))
    return call
