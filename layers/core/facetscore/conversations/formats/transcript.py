"""Plain text in which a label such as `User:` starts each turn."""

import re
import textwrap
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from facetscore.conversations import limits
from facetscore.conversations.blocks import said
from facetscore.conversations.draft import Draft
from facetscore.conversations.options import ReadOptions
from facetscore.conversations.speakers import ROLES, unknown_speakers
from facetscore.conversations.times import moment
from facetscore.errors import InputError
from facetscore.tabular import key

_LABEL = re.compile(
    r"""^[ \t]{0,3} (?:\#{1,4}[ ])?
    (?: [\[(]? (?P<time>\d[\d:/.,TZ+ -]{3,30}?(?:[AP]M)?) [\])]? [ -]{1,3} )?
    (?P<bold>\*\*|) (?P<name>[^\W\d_][\w.'-]{0,24}(?:[ ][\w.'-]{1,24}){0,2}?) (?:[ ]said)?
    (?:[ ]?[\[(][^\])\n]{1,40}[\])])? (?: [ ]?[:：](?P=bold) | \*\*[:：] ) (?!//)""",
    re.MULTILINE | re.VERBOSE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_FENCE = re.compile(r"^[ ]{0,3}```", re.MULTILINE)
# Fewer than elsewhere: lines such as "Model: XPS 13" and "Tool: pliers" are common inside a turn.
_NAMES = (
    "user human customer caller assistant ai agent bot chatbot gpt chatgpt chat_gpt claude supervisor system"
)
_ROLES = {name: ROLES[name] for name in _NAMES.split()}


class Label(NamedTuple):
    name: str
    role: str | None
    found: re.Match[str]


def has_speaker(text: str, options: ReadOptions) -> bool:
    return any(label.role for label in _labels(text, options))


def records(lines: Iterable[str], options: ReadOptions) -> Iterator[tuple[str, Draft]]:
    text = textwrap.dedent(_COLOUR.sub("", _whole(lines)))
    labels = _labels(text, options)
    if not labels:
        raise InputError(
            "line 1: not JSON, a table with a header, or a transcript with lines such as `User: Hi`"
        )
    if missing := {"user", "assistant"} - {label.role for label in labels}:
        wider = {name: role for name, role in ROLES.items() if role in missing}
        labels = [label._replace(role=label.role or wider.get(key(label.name))) for label in labels]
    if suspects := _suspects(labels):
        line = text.count("\n", 0, next(x for x in labels if x.name in suspects).found.start()) + 1
        names = suspects | {label.name for label in labels if label.role}
        raise InputError(
            f"line {line}: {unknown_speakers(suspects, names, '; NAME=text if it is no speaker')}"
        )
    turns = [label.found for label in labels if label.role]
    messages = said("system", text[: turns[0].start()].strip())
    for turn, end in zip(turns, [*(turn.start() for turn in turns[1:]), None], strict=True):
        messages += said(turn["name"], text[turn.end() : end].strip(), moment(turn["time"]))
    yield "", Draft(messages)


def _whole(lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        if (size := size + len(line)) > limits.RECORD_CHARACTERS:
            raise limits.exceeded(limits.RECORD_CHARACTERS, "characters a transcript")
        kept.append(line)
    return "".join(kept)


def _labels(text: str, options: ReadOptions) -> list[Label]:
    fences = [fence.start() for fence in _FENCE.finditer(text)]
    if len(fences) % 2:  # One is never closed, so code cannot be told from speech.
        fences = []
    roles = {**_ROLES, **options.speakers}
    outside = (found for found in _LABEL.finditer(text) if bisect(fences, found.start()) % 2 == 0)
    labels = (Label(found["name"], roles.get(key(found["name"])), found) for found in outside)
    return [label for label in labels if label.role != "text"]


def _suspects(labels: list[Label]) -> set[str]:
    """Unknown labels that behave like speakers, where `Note:` inside a turn does not."""
    known = [at for at, label in enumerate(labels) if label.role]
    if not {"user", "assistant"} <= {labels[at].role for at in known}:
        return {label.name for label in labels if not label.role}
    # One stands where the other side's reply would: between two turns of one side, or after the last.
    standing: Counter[str] = Counter()
    for at, following in zip(known, [*known[1:], len(labels)], strict=True):
        if labels[at].role == (labels[following].role if following < len(labels) else "user"):
            standing.update({label.name for label in labels[at + 1 : following]})
    return {name for name, times in standing.items() if times > 1}
