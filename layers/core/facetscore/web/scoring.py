"""Scoring while the caller waits."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import AliasChoices, BaseModel, Field

from facetscore.conversations.limits import TURN_CHARACTERS
from facetscore.conversations.model import Conversation, Role, Turn
from facetscore.pipeline.asking import score_now
from facetscore.pipeline.context import Pipeline
from facetscore.web.bodies import sent_conversation
from facetscore.web.replies import Scored, Waiting, done_or_accepted, either, scored
from facetscore.web.resolver import Resolver

_REPLIES = either(Scored, "It has ended.", "It is stored and queued. Poll `status_url`.")


class Said(BaseModel, extra="forbid"):
    role: Role = "user"
    content: str = Field(
        pattern=r"\S",
        max_length=TURN_CHARACTERS,
        validation_alias=AliasChoices("content", "text"),
        examples=["Thanks, that fixed it!"],
    )


class OneTurn(Said):
    context: str | Annotated[list[Said], Field(max_length=100)] | None = Field(
        None, description="The earlier turns, or text such as a system prompt. It is read but not scored."
    )

    def conversation(self) -> Conversation:
        earlier, text = (self.context, None) if isinstance(self.context, list) else ([], self.context)
        turns = tuple(Turn(role=said.role, content=said.content) for said in (*earlier, self))
        return Conversation(id="", id_scope="position", turns=turns, context=text)


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    def answer(conversation: Conversation, wait: float, *, last_only: bool) -> Response[Scored]:
        head = score_now(pipeline, conversation, wait, last_only=last_only)
        body = scored(app, pipeline.store, head)
        return done_or_accepted(body, body.status_url, done=head.status != "pending")

    @app.post(
        "/score",
        summary="Score a conversation",
        description="It is stored like any other. Sending it again costs nothing.",
        responses=_REPLIES,
    )
    def score(waiting: Annotated[Waiting, Query()]) -> Response[Scored]:
        return answer(sent_conversation(app, pipeline.services.settings), waiting.wait, last_only=False)

    @app.post("/score/turn", summary="Score one turn", responses=_REPLIES)
    def score_turn(turn: OneTurn, waiting: Annotated[Waiting, Query()]) -> Response[Scored]:
        return answer(turn.conversation(), waiting.wait, last_only=True)
