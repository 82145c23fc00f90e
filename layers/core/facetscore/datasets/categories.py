"""Which category a prompt belongs to, by its distance from each category's typical prompt."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from facetscore.datasets.generating import CATEGORIES, data, generate
from facetscore.datasets.items import Item
from facetscore.embedding import Embeds, Vectors, unit

_SAMPLE = 16
# A lead of 0.05 in cosine makes a category e times as likely.
_SHARPNESS = 20


class Categories:
    """Ours, and any of the user's own among `labels`, which are known by their members."""

    def __init__(self, embedder: Embeds, labels: Sequence[str], vectors: Vectors) -> None:
        centres = {name: _centre(embedder.embed, name) for name in CATEGORIES}
        for name in sorted(set(labels) - {"", *CATEGORIES}):
            centres[name] = vectors[np.asarray(labels) == name].mean(axis=0)
        self.names = list(centres)
        self._centres = unit(np.stack(list(centres.values())))

    def nearest(self, vector: Vectors) -> str:
        return self.names[int((self._centres @ vector).argmax())]

    def fit(self, vector: Vectors, category: str) -> float:
        """1 if no category suits it better, and less the further another one leads."""
        cosines = self._centres @ vector
        return float(np.exp(_SHARPNESS * (cosines[self.names.index(category)] - cosines.max())))


def categorised(items: Sequence[Item], embedder: Embeds, vectors: Vectors | None = None) -> list[Item]:
    """Each item that has no category is given the nearest, and flagged."""
    labels = [item.category for item in items]
    if all(labels):
        return list(items)
    vectors = embedder.embed([item.asked for item in items]) if vectors is None else vectors
    nearest = Categories(embedder, labels, vectors).nearest
    return [
        item
        if item.category
        else item.but(category=nearest(vector), flags=(*item.flags, "category_inferred"))
        for item, vector in zip(items, vectors, strict=True)
    ]


@lru_cache(maxsize=len(CATEGORIES))
def _centre(embed: Callable[[Sequence[str]], Vectors], name: str) -> Vectors:
    """Free-form examples weigh as much as the templates, which are narrower than users' prompts."""
    groups = (data(name)["examples"], [item.prompt for item in generate(_SAMPLE, 0, [name])])
    centre: Vectors = np.mean([embed(texts).mean(axis=0) for texts in groups], axis=0)
    return centre
