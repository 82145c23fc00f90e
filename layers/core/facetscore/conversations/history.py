"""Joins the calls of one conversation, so that a turn that they repeat counts once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from facetscore.conversations import limits
from facetscore.conversations.draft import SPOKEN, Call, Draft, Message


def marks(messages: Iterable[Message]) -> list[int]:
    """A number for each turn. Applications trim and rejoin what they replay, so spacing is ignored."""
    # Taking out the spaces first leaves `split` little to do, which halves the time.
    return [hash((who, "".join(text.replace(" ", "").split()))) for who, text, _ in messages if who in SPOKEN]


def join(calls: Iterable[Call]) -> Draft:
    """One conversation from calls in the order that they were made."""
    messages: list[Message] = []
    known: list[int] = []
    system: list[Message] = []
    metadata: dict[str, object] = {}
    for _, trace in groupby(calls, lambda call: call.trace or object()):
        trace_start = len(known)
        for call in _shown(list(trace)):
            metadata.update((name, value) for name, value in call.metadata.items() if value)
            system = system or [m for m in call.sent if m.speaker == "system"]
            sent, reply = marks(call.sent), marks(call.reply)
            repeated = _repeated(known, sent, reply, trace_start)
            new = _after(_timed(call, len(sent)), repeated)
            if repeated and new and new[0].speaker == "tool":
                # The history holds the last reply's tool calls again, now with their results.
                while messages[-1].speaker == "tool":
                    messages.pop()
            messages += new
            known += (sent + reply)[repeated:]
            if len(known) > limits.TURNS:
                raise limits.exceeded(limits.TURNS, "turns a conversation")
    return Draft(system + messages, metadata=metadata)


def _shown(trace: list[Call]) -> Iterator[Call]:
    """The calls of a trace that the person saw. An application's other calls are its own workings."""
    inner = [call for call in trace if not call.outer]
    if len(inner) == len(trace):
        yield from trace
    elif exchanges := [call for call in trace if call.outer and marks(call.sent) and marks(call.reply)]:
        yield from (_with_context(outer, inner) for outer in exchanges)
    elif any(marks(call.reply) for call in inner):
        yield from (replace(call, sent=[], reply=[]) if call.outer else call for call in trace)
    else:
        yield from trace


def _with_context(outer: Call, inner: list[Call]) -> Call:
    """An application's exchange, with what the model that wrote the answer was shown."""
    asked, answered = marks(outer.sent)[-1], marks(outer.reply)[-1]
    final = next((call for call in reversed(inner) if answered in marks(call.reply)), None)
    if final is None:
        return outer
    metadata = {**final.metadata, **{name: value for name, value in outer.metadata.items() if value}}
    if asked in marks(final.sent):
        return replace(final, metadata=metadata)
    # The question went into a longer prompt, which holds what the answer was grounded on.
    prompt = [Message("tool", message.text) for message in final.sent]
    return replace(outer, sent=outer.sent + prompt, metadata=metadata)


def _repeated(known: list[int], sent: list[int], reply: list[int], trace_start: int) -> int:
    """How many of a call's turns, from its first, are in the conversation already."""
    for start in range(max(0, len(known) - len(sent)), len(known)):
        if known[start] == sent[0] and known[start:] == sent[: len(known) - start]:
            return len(known) - start
    # A history with turns left out or rewritten. A lone message is no history: people do say "Yes" twice.
    at = 0 if len(sent) > 1 else trace_start
    repeated = 0
    for count, mark in enumerate(sent + reply, 1):
        if mark in known[at:] and (count <= len(sent) or repeated == count - 1):
            at, repeated = known.index(mark, at) + 1, count
    # The last reply may be replayed as it was displayed, with its citations or punctuation changed.
    reworded = 0 < repeated < len(sent) - 1 and at == len(known) - 1
    return repeated + reworded


def _timed(call: Call, turns_sent: int) -> list[Message]:
    """A call's messages. Its time is that of the reply and of the turn that it answers, not the history's."""
    sent = [m for m in call.sent if m.speaker != "system"]
    history = len(sent) - len(_after(sent, max(turns_sent - 1, 0)))
    latest = sent[history:] + call.reply
    return sent[:history] + [Message(m.speaker, m.text, m.time or call.time) for m in latest]


def _after(messages: list[Message], turns: int) -> list[Message]:
    ends = [0] + [at for at, message in enumerate(messages, 1) if message.speaker in SPOKEN]
    return messages[ends[turns] :]
