"""The review queue, a batch at a time."""

from contextlib import suppress
from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetscore.errors import NotFoundError
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import get_head
from facetscore.pipeline.reviews import Skipped, review_queue
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    @app.get("/ui/review", include_in_schema=False)
    def review(skipped: Annotated[Skipped, Query()]) -> Response[str]:
        items = []
        for queued in review_queue(store, skipped):
            with suppress(NotFoundError):  # deleted meanwhile
                head = get_head(store, queued.score.key)
                turns = store.conversation_at(head.key, queued.score.version).turns
                items.append((queued, turns, pipeline.catalogues.get(head.catalogue).by_id))
        return render(app, "review", items=items, skipped=skipped != Skipped())
