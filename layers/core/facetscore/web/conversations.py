"""Submitting a conversation, finding it, following it, and deleting it."""

import io
from typing import Annotated, Literal

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import BaseModel

from facetscore.conversations.limits import TURNS
from facetscore.errors import LimitError, NotFoundError
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import checked_key, get_head
from facetscore.pipeline.erasure import delete
from facetscore.pipeline.head import Status, Summary
from facetscore.pipeline.intake import WEBHOOK, submit
from facetscore.pipeline.recap import Recap, get_recap
from facetscore.pipeline.search import ConversationSearch, find_conversations
from facetscore.reporting.exports import write_scores
from facetscore.web.bodies import sent_conversation
from facetscore.web.replies import MAX_SCORES, Scored, done_or_accepted, either, scored
from facetscore.web.resolver import Resolver

FromTurn = Annotated[int, Query(ge=0, le=TURNS)]


class Receipt(BaseModel):
    id: str
    status: Status | Literal["skipped"]
    key: str | None = None
    version: int | None = None
    status_url: str | None = None


class ConversationPage(BaseModel):
    conversations: list[Summary]
    next: str | None


class Holder(BaseModel):
    key: str
    version: str


class Deleted(BaseModel):
    key: str
    status: Literal["deleted"] = "deleted"
    still_in_uploads: list[Holder]


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    @app.post(
        "/conversations",
        summary="Submit a conversation",
        description="The webhook. The same id from the same source extends or replaces the conversation.",
        responses=either(Receipt, "Sampling left it out.", "It is stored and queued."),
    )
    def submit_conversation(source: str = WEBHOOK) -> Response[Receipt]:
        conversation = sent_conversation(app, pipeline.services.settings)
        if (head := submit(pipeline, conversation, source)) is None:
            return done_or_accepted(Receipt(id=conversation.id, status="skipped"), "", done=True)
        url = app.url(f"/conversations/{head.key}")
        return done_or_accepted(Receipt(**dict(head), status_url=url), url, done=False)

    @app.get("/conversations", summary="List conversations", description="By the time they were received.")
    def list_conversations(search: Annotated[ConversationSearch, Query()]) -> ConversationPage:
        heads, cursor = find_conversations(store, search)
        return ConversationPage(conversations=[head.summary() for head in heads], next=cursor)

    @app.get("/conversations/<key>", summary="A conversation's status")
    def conversation_status(key: str) -> Summary:
        return get_head(store, key).summary()

    @app.get(
        "/conversations/<key>/summary",
        summary="A conversation's summary",
        description="Drawn from its scores and quotes, once it is complete.",
    )
    def conversation_summary(key: str) -> Recap:
        if not (recap := get_recap(store, get_head(store, key))):
            raise NotFoundError("key: there is no summary until the conversation is complete")
        return recap

    @app.get("/conversations/<key>/scores", summary="A conversation's scores so far")
    def conversation_scores(key: str, from_turn: FromTurn = 0) -> Scored:
        return scored(app, store, get_head(store, key), from_turn)

    @app.get(
        "/conversations/<key>/scores.csv",
        summary="The same as CSV",
        responses={200: {"description": "A row a score.", "content": {"text/csv": {"schema": {}}}}},
    )
    def conversation_csv(key: str) -> Response[str]:
        found, out = scored(app, store, get_head(store, key)), io.BytesIO()
        if found.next_turn:
            raise LimitError(
                f"key: over the limit of {MAX_SCORES:,} scores a download; use `facetscore results`"
            )
        write_scores(found.scores, "csv", out)
        return Response(200, "text/csv; charset=utf-8", out.getvalue().decode())

    @app.delete(
        "/conversations/<key>",
        summary="Delete a conversation",
        description="With its scores and reviews. `uploads` also removes files that hold it among others.",
    )
    def delete_conversation(key: str, uploads: bool = False) -> Deleted:
        kept = delete(store, checked_key(key), shared_uploads=uploads)
        return Deleted(key=key, still_in_uploads=[Holder(**dict(upload.file)) for upload in kept])
