"""Whether the service is up and, for a caller with a key, how it is set up."""

from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field

from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import heads
from facetscore.web.resolver import Resolver


class Judge(BaseModel):
    kind: str
    model: str | None = Field(description="Null for that judge's default.")
    trouble: str | None = Field(description="What recent work is waiting for.")


class Health(BaseModel):
    status: Literal["ok", "degraded"] = "ok"
    judge: Judge | None = None
    embedder: str | None = None
    facet_count: int | None = None
    default_top_k: int | Literal["all"] | None = None


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    @app.get("/health", summary="Health", description="The details are null without a `read` key.")
    def health() -> Health:
        if not (app.caller and app.caller.allows("read")):
            return Health()
        settings = pipeline.services.settings
        trouble = next((h.error for h in islice(heads(pipeline.store, ["pending"]), 20) if h.error), None)
        return Health(
            status="degraded" if trouble else "ok",
            judge=Judge(kind=settings.judge, model=settings.judge_model, trouble=trouble),
            embedder=settings.embedder,
            facet_count=len(pipeline.catalogues.current().facets),
            default_top_k=settings.top_k,
        )
