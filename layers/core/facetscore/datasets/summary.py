"""A run's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, groupby
from statistics import fmean

import numpy as np

from facetscore.bootstrap import Services
from facetscore.datasets import measures
from facetscore.datasets.intervals import estimate, gaps, pairs
from facetscore.datasets.items import Item, Items
from facetscore.datasets.measures import Merits, merits, spread
from facetscore.datasets.model import FLAT, Reply, Setup, Standing, Summary
from facetscore.embedding import Vectors
from facetscore.storage.batches import batches

_CHECKS = (measures.json_validity, measures.overlap, measures.refusal_correctness, measures.refused_when_due)
_CATEGORIES = 30


class _Tally:
    def __init__(self) -> None:
        self.values: dict[str, list[float]] = defaultdict(list)
        self.facets: dict[str, list[float]] = defaultdict(list)
        self.failures = Counter[str]()
        self.asked = self.unscored = 0

    def add(self, item: Item, repeats: Sequence[Reply], vectors: Mapping[str, Vectors]) -> None:
        self.asked += len(repeats)
        self.failures.update(kind for reply in repeats if (kind := reply.failed_first or reply.failure))
        answered = [reply for reply in repeats if reply.said]
        for reply in answered:
            self.values["seconds"].append(reply.seconds / len(reply.said))
            self.values["words"].append(len(reply.said[-1].split()))
            for check in _CHECKS:
                if (value := check(item, reply)) is not None:
                    self.values[check.__name__].append(value)
            for score in reply.scores:
                if score.expected is None:
                    self.unscored += 1
                else:
                    self.facets[score.facet].append(score.expected)
        if len(answered) > 1:
            cosines = (float(vectors[a.said[-1]] @ vectors[b.said[-1]]) for a, b in combinations(answered, 2))
            self.values["consistency"].append(fmean(cosines))

    def standing(self, name: str, wanted: int, items: Items, found: Merits) -> Standing:
        own = {at: by[name] for at, by in found.items() if name in by}
        categories = defaultdict(list)
        for at, value in own.items():
            categories[items[at].category].append(value)
        seconds = self.values["seconds"]
        median, p95 = np.percentile(seconds, [50, 95]).round(3).tolist() if seconds else (None, None)
        means = ("words", "consistency", *(check.__name__ for check in _CHECKS))
        return Standing.model_validate(
            {measure: _mean(self.values[measure]) for measure in means}
            | {
                "assistant": name,
                "merit": estimate(list(own.values()), 0, 1) if own else None,
                "replies": len(seconds),
                "unasked": wanted - self.asked,
                "failures": self.failures,
                "failure_rate": round(self.failures.total() / self.asked, 4) if self.asked else None,
                "seconds_median": median,
                "seconds_p95": p95,
                "facets": {facet: _mean(values) for facet, values in sorted(self.facets.items())},
                "unscored": self.unscored,
                "categories": {c: _mean(values) for c, values in sorted(categories.items())[:_CATEGORIES]},
            }
        )


def summarise(setup: Setup, items: Items, replies: Iterable[Reply], services: Services) -> Summary:
    """`replies` is read more than once, and is in the order of items and assistants."""
    tallies = {assistant.name: _Tally() for assistant in setup.assistants}
    grouped = groupby(replies, key=lambda reply: (reply.position, reply.assistant))
    for batch in batches((list(repeats) for (at, _), repeats in grouped if at in items), 200):
        texts = sorted({r.said[-1] for repeats in batch if len(repeats) > 1 for r in repeats if r.said})
        vectors = dict(zip(texts, services.embedder.embed(texts), strict=True))
        for repeats in batch:
            tallies[repeats[0].assistant].add(items[repeats[0].position], repeats, vectors)
    found = merits(items, replies, services.catalogue)
    ranking = [
        tally.standing(name, len(items) * setup.repeats, items, found) for name, tally in tallies.items()
    ]
    ranking.sort(key=lambda standing: -standing.merit.mean if standing.merit else 1)
    names = [standing.assistant for standing in ranking]
    answered = merits(items, replies, services.catalogue, failed=False)
    separations = list(gaps(answered, names).values())
    return Summary(
        judge=services.judge.model,
        ranking=ranking,
        pairs=pairs(found, names),
        separation=estimate(separations, -1, 1) if separations else None,
        flat=sum(width is not None and width < FLAT for width in map(spread, answered.values())),
    )


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None
