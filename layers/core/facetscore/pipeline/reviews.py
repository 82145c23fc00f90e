"""People's verdicts. Each is stored beside the judge's score, which it never changes."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import Any

from pydantic import BaseModel, Field

from facetscore.errors import NotFoundError
from facetscore.pipeline import layout, triage
from facetscore.pipeline.clock import now
from facetscore.pipeline.erasure import tidy
from facetscore.pipeline.head import Head
from facetscore.pipeline.scores import StoredScore, get_score, queue_address
from facetscore.pipeline.store import Store
from facetscore.pipeline.triage import Lane
from facetscore.storage.ports import Address, Record

LISTING = "reviews"
# Places in a batch. Those that a lane leaves empty go to the others.
PLACES: dict[Lane, int] = {"severe": 4, "uncertain": 4, "random": 2}
BATCH = sum(PLACES.values())
MAX_SKIPPED = 1000


class Review(BaseModel, frozen=True):
    key: str
    version: int
    turn: int
    facet: str
    score: int
    judge_score: int | None
    reviewer: str
    at: str
    lane: Lane | None
    weight: float


class Skipped(BaseModel, frozen=True):
    """How many at the front of each lane the reviewer has passed over."""

    severe: int = Field(0, ge=0, le=MAX_SKIPPED)
    uncertain: int = Field(0, ge=0, le=MAX_SKIPPED)
    random: int = Field(0, ge=0, le=MAX_SKIPPED)


class Queued(BaseModel, frozen=True):
    lane: Lane
    score: StoredScore


def save_review(
    store: Store, judged: StoredScore, level: int, reviewer: str, *, picked: bool = False
) -> Review:
    """A later review of the same score replaces this one."""
    lane = triage.lane_of(judged, judged.key)
    review = Review(
        **judged.model_dump(include={"key", "version", "turn", "facet"}),
        score=level,
        judge_score=judged.score,
        reviewer=reviewer,
        at=now(),
        lane=lane,
        weight=triage.weight(None if picked else lane),
    )
    group, name = _address(judged)
    records = [Record(group, name, review.model_dump(), LISTING, f"{review.at}#{judged.key}")]
    store.records.put_all(records + ([Record(*queue_address(judged))] if lane else []))
    tidy(store, judged.key, judged.version)
    get_score(store, judged.key, judged.version, judged.turn, judged.facet)  # raises if deleted meanwhile
    return review


def reviews_of(store: Store, scores: Iterable[StoredScore]) -> list[Review]:
    return [Review(**record.data) for record in store.records.get_all(map(_address, scores))]


def reviews_in(store: Store, head: Head, turns: range) -> Iterator[Review]:
    group, prefix = layout.address(head.key, "review", head.version, "")
    records = store.records.query(group, prefix, after=f"{prefix}{turns.start:06}")
    return takewhile(lambda review: review.turn in turns, (Review(**record.data) for record in records))


def review_queue(store: Store, skipped: Skipped) -> list[Queued]:
    """The next batch: severe scores, then uncertain ones, then some drawn at random."""
    scores = {lane: _front(store, lane, getattr(skipped, lane)) for lane in PLACES}
    # A listing lags behind the review that took a score off it.
    done = {r.address for r in store.records.get_all(_address(s) for found in scores.values() for s in found)}
    ranked = [
        (place >= PLACES[lane], Queued(lane=lane, score=score))
        for lane, found in scores.items()
        for place, score in enumerate(score for score in found if _address(score) not in done)
    ]
    batch = [queued for _, queued in sorted(ranked, key=lambda pair: pair[0])[:BATCH]]
    return sorted(batch, key=lambda queued: list(PLACES).index(queued.lane))


def labelled_rows(store: Store) -> Iterator[dict[str, Any]]:
    """Every review as a row that `evaluation.labelled` reads. Weights differ by facet, so a row has one."""
    for record in store.records.listed(LISTING):
        review = Review(**record.data)
        try:
            conversation = store.conversation_at(review.key, review.version)
        except NotFoundError:
            continue  # being deleted
        turns = conversation.turns[: review.turn + 1]
        yield {
            "id": f"{review.key}-{review.version}-{review.turn}-{review.facet}",
            "group": review.key,
            "context": conversation.context,
            "turns": [turn.model_dump(exclude={"timestamp"}, exclude_none=True) for turn in turns],
            "target": review.turn,
            "labels": {review.facet: review.score},
            "weight": review.weight,
        }


def _front(store: Store, lane: Lane, start: int) -> list[StoredScore]:
    entries = islice(store.records.listed(triage.listing(lane), descending=True), start, start + 2 * BATCH)
    return [StoredScore(**r.data) for r in store.records.get_all((e.group, e.data["of"]) for e in entries)]


def _address(score: StoredScore) -> Address:
    return layout.address(score.key, "review", score.version, score.turn, score.facet)
