"""The prompts' page: trends, lineage, and each decision."""

from aws_lambda_powertools.event_handler import Response

from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.prompts.registry import Registry
from facetscore.prompts.report import report
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver

DAYS, DECISIONS = 90, 100


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    registry, catalogues = Registry(pipeline.store.records), pipeline.catalogues

    @app.get("/ui/prompts", include_in_schema=False)
    def prompts() -> Response[str]:
        found = report(registry, catalogues.get(catalogues.live()), now(days=-DAYS))
        return render(app, "prompts", report=found, days=DAYS, decisions=found.decisions[::-1][:DECISIONS])
