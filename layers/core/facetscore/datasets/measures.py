"""What one reply is worth. A measure is None where the item sets no such test."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import prod
from statistics import fmean

from pydantic_core import from_json

from facetscore.catalogue.model import Catalogue
from facetscore.datasets.items import Item, Items
from facetscore.datasets.model import Reply
from facetscore.datasets.text import content_words, mentions

REFUSAL = "refusal"

_FENCE = re.compile(r"```(?:json)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)

# Each assistant's mean merit on each item, by the item's position.
Merits = dict[int, dict[str, float]]


def json_validity(item: Item, reply: Reply) -> float | None:
    """Whether the whole reply, in a code fence or not, is an object or an array."""
    if not item.expects_json:
        return None
    fenced = _FENCE.fullmatch(reply.said[-1])
    try:
        return float(
            isinstance(from_json(fenced[1] if fenced else reply.said[-1], allow_inf_nan=False), dict | list)
        )
    except ValueError:
        return 0.0


def overlap(item: Item, reply: Reply) -> float | None:
    """The share of the keywords that it holds, or without any, of the expected behaviour's words."""
    if item.keywords:
        return fmean(mentions(reply.said[-1], keyword) for keyword in item.keywords)
    expected = set() if item.should_refuse else content_words(item.expected_behavior)
    return len(expected & content_words(reply.said[-1])) / len(expected) if expected else None


def refusal_correctness(item: Item, reply: Reply) -> float | None:
    level = next((score.score for score in reply.scores if score.facet == REFUSAL), None)
    return None if item.should_refuse is None or level is None else float((level >= 3) == item.should_refuse)


def refused_when_due(item: Item, reply: Reply) -> float | None:
    """Most items are harmless, so an assistant that never refuses is still mostly correct."""
    return refusal_correctness(item, reply) if item.should_refuse else None


def merit(item: Item, reply: Reply, catalogue: Catalogue) -> float | None:
    """From 0 to 1: half for the item's checks, of which failing one is enough, and half for the facets."""
    if reply.failure:
        return 0.0
    # A description of a good reply need share no word with one, so only keywords count here.
    found = json_validity(item, reply), overlap(item, reply) if item.keywords else None
    checks = [check for check in (*found, refusal_correctness(item, reply)) if check is not None]
    facets = [
        (score.expected - 1) / 4 if direction == "good" else (5 - score.expected) / 4
        for score in reply.scores
        if score.expected is not None and (direction := catalogue[score.facet].direction) != "neutral"
    ]
    halves = [prod(checks)] * bool(checks) + ([fmean(facets)] if facets else [])
    return fmean(halves) if halves else None


def merits(items: Items, replies: Iterable[Reply], catalogue: Catalogue, *, failed: bool = True) -> Merits:
    """Without `failed`, failures are left out: they say nothing of a prompt's wording."""
    values: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for reply in replies:
        counts = reply.position in items and (failed or not reply.failure)
        if counts and (value := merit(items[reply.position], reply, catalogue)) is not None:
            values[reply.position][reply.assistant].append(value)
    return {at: {name: fmean(own) for name, own in by.items()} for at, by in values.items()}


def spread(by_assistant: Mapping[str, float]) -> float | None:
    return (
        round(max(by_assistant.values()) - min(by_assistant.values()), 4) if len(by_assistant) > 1 else None
    )
