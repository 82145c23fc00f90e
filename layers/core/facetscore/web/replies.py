"""What several routes answer with."""

from itertools import islice
from typing import Any, TypeVar

from aws_lambda_powertools.event_handler import Response, content_types
from pydantic import BaseModel, Field

from facetscore.pipeline.head import Head, Summary
from facetscore.pipeline.scores import StoredScore, conversation_scores
from facetscore.pipeline.store import Store
from facetscore.web.resolver import Resolver

T = TypeVar("T")

# About 4 MB, where a function may answer with 6.
MAX_SCORES = 5000


class Scored(Summary, frozen=True):
    """A conversation with its scores so far. Its counts are filled in when it ends."""

    scores: list[StoredScore]
    next_turn: int | None = Field(description="If there are more scores, the `from_turn` that gets them.")
    status_url: str


class Waiting(BaseModel):
    wait: float = Field(20, ge=0, le=20, description="Seconds to wait before answering 202.")


def scored(app: Resolver, store: Store, head: Head, from_turn: int = 0) -> Scored:
    scores = list(islice(conversation_scores(store, head.key, head.version, from_turn), MAX_SCORES + 1))
    next_turn = None
    if len(scores) > MAX_SCORES:
        # Whole turns only, and at least one.
        next_turn = max(scores[-1].turn, scores[0].turn + 1)
        scores = [score for score in scores if score.turn < next_turn]
    url = app.url(f"/conversations/{head.key}/scores")
    return Scored(**dict(head.summary()), scores=scores, next_turn=next_turn, status_url=url)


def done_or_accepted(body: T, url: str, *, done: bool) -> Response[T]:
    headers = {} if done else {"Location": url, "Retry-After": "2"}
    return Response(200 if done else 202, content_types.APPLICATION_JSON, body, headers)


def either(model: type[BaseModel], done: str, accepted: str) -> dict[int, Any]:
    """The OpenAPI responses of a route that answers 200 or 202."""
    content = {content_types.APPLICATION_JSON: {"model": model}}
    return {
        200: {"description": done, "content": content},
        202: {"description": accepted, "content": content},
    }
