"""The catalogue's page, and the preview of an upload."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.facet_uploads import preview
from facetscore.web.facets import FacetSearch
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    @app.get("/ui/facets", include_in_schema=False)
    def catalogue(search: Annotated[FacetSearch, Query()]) -> Response[str]:
        live = pipeline.catalogues.current()
        categories = sorted({facet.category for facet in live.facets})
        return render(app, "catalogue", search=search, found=search.run(live), categories=categories)

    @app.post("/ui/facets/preview", include_in_schema=False)
    def cleaned() -> Response[str]:
        return render(app, "preview", rows=preview(pipeline, app.body))
