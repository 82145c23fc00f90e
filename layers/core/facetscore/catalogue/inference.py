"""Guesses what a bare name leaves open, from the names we know that are most like it."""

from collections.abc import Sequence

import numpy as np

from facetscore.catalogue.builtin import NONE, Row, known_names, label
from facetscore.embedding import Embeds, Vectors

TEMPERATURE = 0.05
# Each column's safe value, and the share of the vote that another needs to replace it. A wrong speaker hides
# a facet and a wrong direction misleads, so these need a clear majority; a wrong gate costs only a question.
DEFAULTS = {
    "category": ("other", 0.0),
    "speaker": ("both", 0.9),
    "direction": ("neutral", 0.7),
    "gate": (NONE, 0.2),
}


class Remembering:
    """An embedder that holds the vectors of the names we know in memory, and keeps nothing else."""

    def __init__(self, embedder: Embeds) -> None:
        self._embedder = embedder
        labels = _labels(known_names())
        self._known = dict(zip(labels, embedder.embed(labels), strict=True))

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in texts if text not in self._known]
        vectors = self._known | dict(zip(new, self._embedder.embed(new), strict=True))
        return np.array([vectors[text] for text in texts])


def infer(rows: Sequence[Row], embedder: Embeds) -> list[Row]:
    """A category, speaker, direction and gate for each row."""
    ours = known_names()
    vectors = embedder.embed(_labels([*ours, *rows]))
    weights = vectors[len(ours) :] @ vectors[: len(ours)].T
    weights /= TEMPERATURE
    np.exp(weights, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    guesses = [_vote(weights, [row[column] for row in ours], *DEFAULTS[column]) for column in DEFAULTS]
    return [dict(zip(DEFAULTS, guess, strict=True)) for guess in zip(*guesses, strict=True)]


def _labels(rows: Sequence[Row]) -> list[str]:
    return [label(row["name"], row.get("definition", "")) for row in rows]


def _vote(weights: Vectors, votes: list[str], default: str, needed: float) -> list[str]:
    values = sorted(set(votes) - {""})
    shares = weights @ np.equal.outer(votes, values).astype(np.float32)
    return [
        values[best] if share >= needed else default
        for best, share in zip(shares.argmax(axis=1), shares.max(axis=1), strict=True)
    ]
