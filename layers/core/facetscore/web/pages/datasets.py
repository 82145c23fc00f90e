"""The datasets' pages, and a dataset's report as one file."""

from importlib.resources import files
from typing import Any

from aws_lambda_powertools.event_handler import Response

from facetscore.datasets.model import FLAT, WEAK
from facetscore.datasets.report import Report, figure, measure_rows, report_on, verdict
from facetscore.datasets.rows import named
from facetscore.datasets.shelf import Dataset, latest_versions
from facetscore.pipeline.context import Pipeline
from facetscore.web.datasets import Paged
from facetscore.web.pages.charts import trends
from facetscore.web.pages.rendering import render, templates
from facetscore.web.resolver import Resolver

_WORDS = {"figure": figure, "measure_rows": measure_rows, "verdict": verdict, "WEAK": WEAK, "FLAT": FLAT}


def standalone(report: Report) -> str:
    """A page that loads nothing and runs nothing."""
    css = files("facetscore.web").joinpath("static", "app.css").read_text(encoding="utf-8")
    values = {"report": report, "charts": trends(report.snapshots), "css": css, "home": None}
    return templates().get_template("datasets/file.html").render(values | _WORDS)


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    def page(template: str, name: str = "", **values: Any) -> Response[str]:
        home = f"{app.base}/ui/datasets/{name}"
        return render(app, f"datasets/{template}", home=home, **values | _WORDS)

    @app.get("/ui/datasets", include_in_schema=False)
    def datasets_page() -> Response[str]:
        return page("list", versions=list(latest_versions(store)))

    @app.get("/ui/datasets/<name>", include_in_schema=False)
    def dataset_page(name: str) -> Response[str]:
        report = report_on(Dataset(store, name))
        return page("dataset", name, report=report, charts=trends(report.snapshots))

    @app.get("/ui/datasets/<name>/versions/<number>", include_in_schema=False)
    def items_page(name: str, number: int, paging: Paged) -> Response[str]:
        version = (dataset := Dataset(store, name)).version(number)
        rows, cursor = dataset.rows(version.digest).page(paging.cursor, paging.limit)
        return page("items", name, version=version, rows=rows, cursor=cursor)

    @app.get("/ui/datasets/<name>/versions/<number>/rewrites", include_in_schema=False)
    def rewrites_page(name: str, number: int, paging: Paged) -> Response[str]:
        version = (dataset := Dataset(store, name)).version(number)
        attempts, cursor = dataset.attempts(number).page(paging.cursor, paging.limit)
        return page("rewrites", name, version=version, attempts=attempts, cursor=cursor)

    @app.get("/ui/datasets/<name>/runs/<run_id>", include_in_schema=False)
    def run_page(name: str, run_id: str, paging: Paged) -> Response[str]:
        run = (dataset := Dataset(store, name)).run(run_id)
        replies, cursor = (
            dataset.replies(run).page(paging.cursor, paging.limit) if run.purpose == "run" else ([], None)
        )
        rows = dataset.rows(dataset.version(run.version).digest).get({named(r.position) for r in replies})
        items = {row.position: row.item for row in rows}
        return page(
            "run", name, run=run, replies=replies, items=items, cursor=cursor, first=not paging.cursor
        )
