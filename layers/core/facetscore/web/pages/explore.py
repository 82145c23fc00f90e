"""Finding conversations and scores, with a facet's trend."""

from datetime import date, time
from typing import Annotated, Literal, NamedTuple

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetscore.catalogue.names import slug
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.search import (
    ConversationSearch,
    FacetId,
    Filters,
    Level,
    ScoreSearch,
    bound,
    find_conversations,
    find_scores,
)
from facetscore.pipeline.trends import Point, trend
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver

TREND_DAYS = 366
SUGGESTED = 1000


class Form(Filters):
    facet: FacetId | None = None
    min: Level = 1
    max: Level = 5
    sort: Literal["newest", "oldest", "highest", "lowest"] = "newest"


class Dot(NamedTuple):
    """A day's place in the chart, in percent."""

    x: float
    y: float
    point: Point


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    @app.get("/ui/explore", include_in_schema=False)
    def explore(form: Annotated[Form, Query()]) -> Response[str]:
        facets = pipeline.catalogues.current().by_id
        shared = {"form": form, "facets": facets, "suggested": list(facets)[:SUGGESTED]}
        if not form.facet:
            sort = "oldest" if form.sort == "oldest" else "newest"
            found = find_conversations(store, ConversationSearch.model_validate(dict(form) | {"sort": sort}))
            return render(app, "explore", **shared, facet=None, found=found)
        facet = form.facet if form.facet in facets else slug(form.facet)[:200]
        scores = find_scores(store, ScoreSearch.model_validate(dict(form) | {"facet": facet}))
        since = bound(form.since, time.min)[:10] if form.since else ""
        until = bound(form.until, time.max)[:10] if form.until else "9999"
        days = [point for point in trend(store, facet, since=since, until=until) if point.mean is not None]
        return render(app, "explore", **shared, facet=facet, found=scores, dots=_dots(days[-TREND_DAYS:]))


def _dots(points: list[Point]) -> list[Dot]:
    days = [date.fromisoformat(point.day).toordinal() for point in points]
    return [
        Dot(
            round(100 * (day - days[0]) / (days[-1] - days[0]), 2) if len(days) > 1 else 50,
            round(25 * (5 - (point.mean or 1)), 2),
            point,
        )
        for day, point in zip(days, points, strict=True)
    ]
