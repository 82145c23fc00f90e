"""Normalising, dropping duplicates, flagging and filling in categories."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from facetscore.datasets.categories import categorised
from facetscore.datasets.items import Item
from facetscore.datasets.model import Dropped
from facetscore.datasets.text import has_code, is_low_information, normalised
from facetscore.embedding import Embeds, Vectors

DUPLICATE = 0.92
# Rows of cosines held at once.
BLOCK = 256
# How many of a prompt's nearest are looked at more closely.
_CANDIDATES = 8
_NOT_LATIN = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]")


class Cleaned(NamedTuple):
    items: list[Item]
    dropped: list[Dropped]


def clean(items: Sequence[Item], embedder: Embeds, threshold: float = DUPLICATE) -> Cleaned:
    """Of any duplicates, the first stays."""
    dropped = []
    firsts: dict[tuple[str, bool], Item] = {}
    for given in items:
        item = given.but(prompt=normalised(given.prompt), follow_ups=tuple(map(normalised, given.follow_ups)))
        key = item.text if has_code(item.text) else item.text.casefold(), bool(item.should_refuse)
        if not item.prompt:
            dropped.append(Dropped(id=item.id, prompt="", reason="empty"))
        elif (first := firsts.setdefault(key, item)) is not item:
            dropped.append(
                Dropped(id=item.id, prompt=item.prompt, reason="exact duplicate", duplicate_of=first.id)
            )
    distinct = list(firsts.values())
    vectors = embedder.embed([item.asked for item in distinct])
    twins = dict(_twins(distinct, vectors, threshold))
    kept = [
        flagged(item) for at, item in enumerate(categorised(distinct, embedder, vectors)) if at not in twins
    ]
    return Cleaned(kept, [*dropped, *twins.values()])


def flagged(item: Item) -> Item:
    flags = [flag for flag in item.flags if flag != "low_information"]
    return item.but(flags=(*flags, *["low_information"] * is_low_information(item.text)))


def _twins(items: Sequence[Item], vectors: Vectors, threshold: float) -> Iterator[tuple[int, Dropped]]:
    kept = np.ones(len(items), bool)
    for start in range(0, len(items), BLOCK):
        block = vectors[start : start + BLOCK] @ vectors[: start + BLOCK].T
        for at, cosines in enumerate(block, start):
            near = np.flatnonzero((cosines[:at] >= threshold) & kept[:at])
            for other in near[np.argsort(-cosines[near])[:_CANDIDATES]]:
                if not _differ_unseen(items[at], items[other]):
                    kept[at] = False
                    yield (
                        at,
                        Dropped(
                            id=items[at].id,
                            prompt=items[at].prompt,
                            reason="semantic duplicate",
                            duplicate_of=items[other].id,
                            cosine=round(float(cosines[other]), 3),
                        ),
                    )
                    break


def _differ_unseen(one: Item, other: Item) -> bool:
    """Whether they differ in a way that the embedder cannot see."""
    if (bool(one.should_refuse), one.system, one.history) != (
        bool(other.should_refuse),
        other.system,
        other.history,
    ):
        return True
    if has_code(one.asked) and one.asked.split() == other.asked.split():
        return True
    # An English embedder reads other scripts as unknown tokens, so that unrelated prompts look the same.
    first, second = _foreign(one.asked), _foreign(other.asked)
    return len(first & second) < 0.8 * len(first | second)


def _foreign(text: str) -> set[tuple[str, str]]:
    """The pairs of neighbouring letters that are not Latin."""
    letters = "".join(_NOT_LATIN.findall(text.casefold()))
    return set(pairwise(f" {letters} " if letters else ""))
