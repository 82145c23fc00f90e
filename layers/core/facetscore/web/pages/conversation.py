"""A conversation's page, and one score's."""

from datetime import datetime
from functools import lru_cache
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from aws_lambda_powertools.event_handler import Response

from facetscore.conversations.model import Turn
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import get_head
from facetscore.pipeline.head import Head
from facetscore.pipeline.recap import get_recap
from facetscore.pipeline.reviews import reviews_in
from facetscore.pipeline.scores import StoredScore, conversation_scores
from facetscore.routing.plan import Plan
from facetscore.web.conversations import FromTurn
from facetscore.web.pages import figures
from facetscore.web.pages.rendering import render
from facetscore.web.replies import MAX_SCORES
from facetscore.web.resolver import Resolver
from facetscore.web.scores import SCORE, TurnIndex, one_score

TURNS = 20
# Waiting turns whose facets are shown. Each costs an embedding, once.
PREVIEWED = 6


class Shown(NamedTuple):
    number: int
    turn: Turn
    scores: list[StoredScore]
    waiting: bool
    plan: Plan | None


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    @lru_cache(64)
    def plan_of(key: str, version: int, catalogue: str | None, turn: int) -> Plan:
        said = store.conversation_at(key, version).turns[turn]
        return pipeline.catalogues.router(catalogue).plan(said, top_k=pipeline.services.settings.top_k)

    @app.get("/ui/conversations/<key>", include_in_schema=False)
    def conversation(key: str, from_turn: FromTurn = 0) -> Response[str]:
        head = get_head(store, key)
        text, done = store.conversation(head), store.turns_done(head)
        start = min(from_turn, head.turns - 1) // TURNS * TURNS
        numbers = range(start, min(start + TURNS, head.turns))
        stored = takewhile(lambda s: s.turn in numbers, conversation_scores(store, key, head.version, start))
        scores = sorted(stored, key=figures.worth_reading)
        previewed = [n for n in numbers if n not in done and head.status == "pending"][:PREVIEWED]
        turns = [
            Shown(
                n,
                text.turns[n],
                [score for score in scores if score.turn == n],
                n not in done,
                plan_of(key, head.version, head.catalogue, n) if n in previewed else None,
            )
            for n in numbers
        ]
        catalogue = pipeline.catalogues.get(head.catalogue)
        confidences = [score.confidence for score in scores if score.confidence is not None]
        return render(
            app,
            "conversation",
            head=head,
            recap=get_recap(store, head),
            context=text.context,
            turns=turns,
            done=len(done),
            step=TURNS,
            scores=scores,
            facets=catalogue.by_id,
            reviews={(review.turn, review.facet): review for review in reviews_in(store, head, numbers)},
            confidence=fmean(confidences) if confidences else None,
            latency=_latency(head),
            categories=figures.categories(scores, [t.turn.role for t in turns if t.scores], catalogue),
            heat=figures.heat(scores),
            downloadable=head.scored + head.unscored <= MAX_SCORES,
        )

    @app.get(f"/ui{SCORE}", include_in_schema=False)
    def score(key: str, turn: TurnIndex, facet: str) -> Response[str]:
        head = get_head(store, key)
        found = one_score(store, key, turn, facet, head.version)
        facets = pipeline.catalogues.get(head.catalogue).by_id
        return render(app, "score", score=found, turns=store.conversation(head).turns, facets=facets)


def _latency(head: Head) -> str | None:
    if head.status != "complete" or not head.finished:
        return None
    seconds = (datetime.fromisoformat(head.finished) - datetime.fromisoformat(head.received)).total_seconds()
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
