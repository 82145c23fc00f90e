"""Scores across conversations, and one score's explanation and review."""

from typing import Annotated
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Path, Query
from pydantic import BaseModel, Field

from facetscore.conversations.limits import TURNS
from facetscore.pipeline.asking import explain_now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import get_head
from facetscore.pipeline.reviews import Queued, Review, Skipped, review_queue, reviews_of, save_review
from facetscore.pipeline.scores import StoredScore, get_score, is_explained
from facetscore.pipeline.search import Level, Paging, ScoreSearch, find_reviews, find_scores
from facetscore.pipeline.store import Store
from facetscore.web.replies import Waiting, done_or_accepted, either
from facetscore.web.resolver import Resolver

SCORE = "/conversations/<key>/scores/<turn>/<facet>"
TurnIndex = Annotated[int, Path(ge=0, le=TURNS)]


class ScorePage(BaseModel):
    scores: list[StoredScore]
    next: str | None


class OneScore(StoredScore, frozen=True):
    explained: bool = Field(description="Whether the judge has been asked why. It may have given no reason.")
    review: Review | None


class Verdict(BaseModel, extra="forbid", strict=True):
    score: Level = Field(examples=[3])
    version: int | None = Field(
        None, ge=1, le=999_999, description="The one you read; by default the latest."
    )
    picked: bool = Field(False, description="You chose it yourself, so it weighs 1 even if it was queued.")


class ReviewPage(BaseModel):
    reviews: list[Review]
    next: str | None


class Batch(BaseModel):
    queue: list[Queued]


def path_of(score: StoredScore) -> str:
    return f"/conversations/{score.key}/scores/{score.turn}/{quote(score.facet)}"


def one_score(store: Store, key: str, turn: int, facet: str, version: int | None = None) -> OneScore:
    head = get_head(store, key)
    score = get_score(store, key, version or head.version, turn, unquote(facet))
    review = next(iter(reviews_of(store, [score])), None)
    return OneScore(**dict(score), explained=is_explained(store, score), review=review)


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    @app.get("/scores", summary="Find scores by facet, range and time", description="The time is the turn's.")
    def list_scores(search: Annotated[ScoreSearch, Query()]) -> ScorePage:
        scores, cursor = find_scores(store, search)
        return ScorePage(scores=scores, next=cursor)

    @app.get(SCORE, summary="One score, with its review")
    def read_score(key: str, turn: TurnIndex, facet: str) -> OneScore:
        return one_score(store, key, turn, facet)

    @app.post(
        f"{SCORE}/explanation",
        summary="Explain one score",
        responses=either(
            OneScore, "The judge has answered.", "It is queued. Poll `Location` until `explained`."
        ),
    )
    def explain(
        key: str, turn: TurnIndex, facet: str, waiting: Annotated[Waiting, Query()]
    ) -> Response[OneScore]:
        explain_now(store, one_score(store, key, turn, facet), waiting.wait)
        score = one_score(store, key, turn, facet)
        return done_or_accepted(score, app.url(path_of(score)), done=score.explained)

    @app.put(f"{SCORE}/review", summary="Accept or correct a score", description="The judge's score stays.")
    def review(key: str, turn: TurnIndex, facet: str, verdict: Verdict) -> Review:
        judged = one_score(store, key, turn, facet, verdict.version)
        reviewer = app.caller.name if app.caller else ""
        return save_review(store, judged, verdict.score, reviewer, picked=verdict.picked)

    @app.get("/reviews", summary="List reviews")
    def list_reviews(paging: Annotated[Paging, Query()]) -> ReviewPage:
        reviews, cursor = find_reviews(store, paging)
        return ReviewPage(reviews=reviews, next=cursor)

    @app.get(
        "/reviews/queue",
        summary="The next scores to review",
        description="Each lane's parameter skips so many.",
    )
    def next_batch(skipped: Annotated[Skipped, Query()]) -> Batch:
        return Batch(queue=review_queue(store, skipped))
