"""Finding a set's weak prompts, and the best new wording of each."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from facetscore.bootstrap import Services
from facetscore.datasets.cleaning import DUPLICATE
from facetscore.datasets.items import Item, Items
from facetscore.datasets.measures import Merits, spread
from facetscore.datasets.model import FLAT, WEAK, Attempt, Weakness
from facetscore.datasets.quality import Grader
from facetscore.datasets.writing import ask_the_same, write

DRAFTS = 3
_TEMPERATURE = 0.8


class Drafter:
    def __init__(self, services: Services, items: Items, found: Merits) -> None:
        self._services, self._items, self._merits = services, items, found
        self._grader = Grader(list(items.values()), services.embedder)
        self._places = {at: place for place, at in enumerate(items)}
        self._scores = {at: quality.score for at, quality in zip(items, self._grader.scores(), strict=True)}

    def weaknesses(self) -> Iterator[tuple[int, Weakness]]:
        for at, score in self._scores.items():
            width = spread(self._merits.get(at, {}))
            if score < WEAK:
                yield at, "low score"
            elif width is not None and width < FLAT:
                yield at, "too easy" if fmean(self._merits[at].values()) >= 0.5 else "too hard"

    def attempts(self, weak: Mapping[int, Weakness]) -> list[Attempt]:
        drafts: list[Attempt] = []
        for reason in dict.fromkeys(weak.values()):
            places = [at for at in weak if weak[at] == reason for _ in range(DRAFTS)]
            texts = write(
                self._services.judge, reason, [self._items[at].prompt for at in places], _TEMPERATURE
            )
            drafts += self._judged(reason, list(dict.fromkeys(zip(places, texts, strict=True))))
        order = ("no rewrite", "asks something else", "no better", "awaits a trial", "adopted")
        drafts.sort(key=lambda draft: (order.index(draft.verdict), draft.after))
        return list({draft.position: draft for draft in drafts}.values())

    def _judged(self, reason: Weakness, drafts: Sequence[tuple[int, str]]) -> Iterator[Attempt]:
        same = ask_the_same(
            self._services, [(_as_first_written(self._items[at]), text) for at, text in drafts]
        )
        rewritten = [self._items[at].but(prompt=text) for at, text in drafts]
        vectors = self._services.embedder.embed([item.asked for item in rewritten])
        for (at, text), item, vector, is_same in zip(drafts, rewritten, vectors, same, strict=True):
            place, before = self._places[at], self._scores[at]
            after = self._grader.instead(place, item, vector).score if text else before
            is_twin = bool((np.delete(self._grader.vectors @ vector, place) >= DUPLICATE).any())
            verdict = "adopted" if reason == "low score" else "awaits a trial"
            verdict = "no better" if after <= before or is_twin else verdict
            yield Attempt(
                position=at,
                source=item.source,
                original=self._items[at].prompt,
                rewrite=text,
                reason=reason,
                before=before,
                after=after,
                spread_before=spread(self._merits.get(at, {})),
                verdict="no rewrite" if not text else verdict if is_same else "asks something else",
            )


def _as_first_written(item: Item) -> Item:
    """Held only to the wording before it, a prompt would drift a little with each cycle."""
    return item.but(prompt=item.rewrites[0].original) if item.rewrites else item
