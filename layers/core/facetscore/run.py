"""The main job in one process: conversations in, scored turns out, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from facetscore.bootstrap import Services
from facetscore.conversations.model import Conversation
from facetscore.routing.plan import Plan
from facetscore.scoring.excerpt import Excerpt, excerpts
from facetscore.scoring.model import Score


class ScoredTurn(NamedTuple):
    excerpt: Excerpt
    scores: list[Score]


@dataclass(frozen=True)
class Run:
    services: Services
    # Facets to ask instead of routing, and facets to ask as well as it.
    only: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    turns: Literal["all", "last"] = "all"

    def __post_init__(self) -> None:
        for facet in (*self.only, *self.also):
            self.services.catalogue[facet]

    def plans(self, conversations: Iterable[Conversation]) -> Iterator[tuple[Excerpt, Plan]]:
        turns = (excerpt for conversation in conversations for excerpt in excerpts(conversation, self.turns))
        while batch := list(islice(turns, self.services.batch_size)):
            yield from zip(batch, self._plans(batch), strict=True)

    def score(self, conversations: Iterable[Conversation]) -> Iterator[ScoredTurn]:
        return self.score_plans(self.plans(conversations))

    def score_plans(self, work: Iterable[tuple[Excerpt, Plan]]) -> Iterator[ScoredTurn]:
        services, settings, work = self.services, self.services.settings, iter(work)
        # A run keeps the prompts that it started with.
        scorer, catalogue = None, services.catalogue
        while batch := list(islice(work, services.batch_size)):
            scorer = scorer or services.scorer
            turns = [excerpt for excerpt, _ in batch]
            scored = list(zip(turns, scorer.score(batch, catalogue), strict=True))
            yield from map(ScoredTurn, turns, scorer.explain(scored, catalogue, settings.explain))

    def _plans(self, batch: list[Excerpt]) -> list[Plan]:
        if self.only:
            return [Plan.requested((*self.only, *self.also))] * len(batch)
        plans = self.services.router.plans([e.turn for e in batch], top_k=self.services.settings.top_k)
        return [plan.also_asking(self.also) for plan in plans] if self.also else plans
