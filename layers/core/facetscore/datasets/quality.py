"""A prompt's score, from rules of thumb about its text and its place in the set. No judge is asked."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from facetscore.datasets.categories import Categories
from facetscore.datasets.cleaning import BLOCK
from facetscore.datasets.items import Item
from facetscore.datasets.model import Quality
from facetscore.datasets.text import FENCED, QUOTED, content_words, is_low_information, listed, words
from facetscore.embedding import Embeds, Vectors

WEIGHTS = {
    "clarity": 0.20,
    "specificity": 0.15,
    "usefulness": 0.15,
    "inverse_ambiguity": 0.15,
    "diversity": 0.15,
    "category_fit": 0.10,
    "novelty": 0.10,
}
_NEIGHBOURS = 3


class Grader:
    """Scores the items of one set, and other wordings in their places."""

    def __init__(self, items: Sequence[Item], embedder: Embeds) -> None:
        self.items, self.embedder = items, embedder
        self.vectors = embedder.embed([item.asked for item in items])
        self._categories = Categories(embedder, [item.category for item in items], self.vectors)
        self._pairs = Counter(pair for item in items for pair in _pairs(item))

    def scores(self) -> Iterator[Quality]:
        for start in range(0, len(self.items), BLOCK):
            for at, cosines in enumerate(self.vectors[start : start + BLOCK] @ self.vectors.T, start):
                yield self._quality(at, self.items[at], self.vectors[at], cosines)

    def instead(self, at: int, item: Item, vector: Vectors) -> Quality:
        return self._quality(at, item, vector, self.vectors @ vector)

    def _quality(self, at: int, item: Item, vector: Vectors, cosines: Vectors) -> Quality:
        others = np.delete(cosines, at)
        nearest = np.partition(others, -_NEIGHBOURS)[-_NEIGHBOURS:] if len(others) > _NEIGHBOURS else others
        own, pairs = _pairs(self.items[at]), _pairs(item)
        parts = {
            "clarity": _clarity(item.prompt),
            "specificity": _specificity(item.prompt),
            "usefulness": _usefulness(item),
            "inverse_ambiguity": 1 - _ambiguity(item),
            "diversity": float(np.clip(1 - nearest.mean(), 0, 1)) if len(nearest) else 1.0,
            "category_fit": self._categories.fit(vector, item.category) if item.category else 1.0,
            "novelty": fmean([self._pairs[pair] == (pair in own) for pair in pairs] or [0]),
        }
        found = words(item.prompt) or [""]
        return Quality(
            score=round(sum(WEIGHTS[name] * value for name, value in parts.items()), 4),
            parts={name: round(value, 4) for name, value in parts.items()},
            lexical_complexity=round((len(set(found)) + sum(len(w) >= 7 for w in found)) / 2 / len(found), 4),
        )


def mean_quality(qualities: Sequence[Quality]) -> Quality:
    return Quality(
        score=round(fmean(quality.score for quality in qualities), 4),
        parts={part: round(fmean(quality.parts[part] for quality in qualities), 4) for part in WEIGHTS},
        lexical_complexity=round(fmean(quality.lexical_complexity for quality in qualities), 4),
    )


def _pairs(item: Item) -> set[tuple[str, str]]:
    return set(pairwise(words(item.prompt)))


def _clarity(prompt: str) -> float:
    prose = FENCED.sub("", prompt).strip()
    sentences = [words(sentence) for sentence in re.split(r"[.?!:。？！\n]", prose)]
    asks = bool(re.search("[?？؟]", prose)) or any(listed("requests").intersection(s[:5]) for s in sentences)
    longest = max(map(len, sentences))
    readable = min(1, longest / 4, 30 / max(longest, 1))
    tidy = bool(re.search("[.?!:。？！؟]", prose)) + (not prose[:1].islower() and not prose.isupper())
    return 0.5 * asks + 0.3 * readable + 0.1 * tidy


def _specificity(prompt: str) -> float:
    details = len(re.findall(r"\d+|(?<=[a-z,] )[A-Z]\w", prompt)) + len(QUOTED.findall(prompt))
    details += 2 * len(FENCED.findall(prompt)) + len(listed("constraints").intersection(words(prompt)))
    return 0.6 * min(1, len(content_words(prompt) - listed("vague")) / 10) + 0.4 * min(1, details / 3)


def _usefulness(item: Item) -> float:
    checkable = bool(item.keywords or item.expects_json or item.should_refuse or item.facets)
    return 0.4 * (not is_low_information(item.text)) + 0.3 * bool(item.expected_behavior) + 0.3 * checkable


def _ambiguity(item: Item) -> float:
    found = words(QUOTED.sub("", FENCED.sub("", item.prompt)))
    vague = sum(word in listed("vague") for word in found)
    # "Fix it" points at nothing, unless the prompt has more to it.
    bare = len(content_words(item.text)) < 4
    dangling = bare and not listed("pointers").isdisjoint(found)
    return min(1, 0.3 * vague + 0.4 * dangling + 0.5 * is_low_information(item.text))
