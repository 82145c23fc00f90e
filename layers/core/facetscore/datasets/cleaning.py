"""Normalising, dropping duplicates, flagging and filling in categories."""

import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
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
    vectors = embedder.embed([item.text for item in distinct])
    twins = dict(_twins(distinct, vectors, threshold))
    kept = []
    for at, item in enumerate(categorised(distinct, embedder, vectors)):
        if at in twins:
            dropped.append(twins[at])
            continue
        flags = [flag for flag in item.flags if flag != "low_information"]
        kept.append(item.but(flags=(*flags, *["low_information"] * is_low_information(item.text))))
    return Cleaned(kept, dropped)


def _twins(items: Sequence[Item], vectors: Vectors, threshold: float) -> Iterator[tuple[int, Dropped]]:
    kept = np.ones(len(items), bool)
    for start in range(0, len(items), BLOCK):
        block = vectors[start : start + BLOCK] @ vectors[: start + BLOCK].T
        for at, cosines in enumerate(block, start):
            near = np.flatnonzero((cosines[:at] >= threshold) & kept[:at])
            for other in near[np.argsort(-cosines[near])]:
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
    if bool(one.should_refuse) != bool(other.should_refuse):
        return True
    if has_code(one.text) and one.text.split() == other.text.split():
        return True
    # An English embedder reads other scripts as unknown tokens, so that unrelated prompts look the same.
    first, second = _foreign(one.text), _foreign(other.text)
    return first != second and SequenceMatcher(None, first, second).quick_ratio() < 0.9


def _foreign(text: str) -> str:
    if text.isascii():
        return ""
    return "".join(c for c in text.casefold() if c.isalpha() and "LATIN" not in unicodedata.name(c, ""))
