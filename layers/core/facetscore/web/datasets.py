"""Datasets, runs and metrics. A run calls servers that its user names, so only the CLI starts one."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response, content_types
from aws_lambda_powertools.event_handler.openapi.params import Query
from pydantic import BaseModel, Field

from facetscore.datasets.model import Attempt, Dropped, Reply, Row, RunRecord, Snapshot, Version
from facetscore.datasets.shelf import Dataset, latest_versions
from facetscore.errors import LimitError
from facetscore.pipeline.context import Pipeline
from facetscore.web.resolver import Resolver

# What can be embedded twice within a gateway's time limit.
MAX_POSTED_ITEMS = 1000
MAX_POSTED_BYTES = 300_000

_SUFFIXES = {"text/csv": ".csv", "text/plain": ".txt"}


class RowPaging(BaseModel):
    limit: int = Field(50, ge=1, le=200)
    cursor: str = Field("", pattern=r"^([0-9a-f]{2}){0,400}$", description="`next` from the page before.")


class Datasets(BaseModel):
    datasets: list[Version]


class Versions(BaseModel):
    versions: list[Version]


class Saved(BaseModel):
    version: Version
    dropped: list[Dropped]


class ItemPage(BaseModel):
    items: list[Row]
    next: str | None


class RewritePage(BaseModel):
    rewrites: list[Attempt]
    next: str | None


class Runs(BaseModel):
    runs: list[RunRecord]


class ReplyPage(BaseModel):
    replies: list[Reply]
    next: str | None


class Metrics(BaseModel):
    snapshots: list[Snapshot]


class Removed(BaseModel):
    name: str


Paged = Annotated[RowPaging, Query()]


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    store = pipeline.store

    def existing(name: str) -> Dataset:
        (dataset := Dataset(store, name)).version()
        return dataset

    @app.get("/datasets", summary="List datasets", description="The latest version of each.")
    def list_datasets() -> Datasets:
        return Datasets(datasets=list(latest_versions(store)))

    @app.get("/datasets/<name>", summary="A dataset's versions")
    def dataset_versions(name: str) -> Versions:
        return Versions(versions=existing(name).versions())

    @app.post(
        "/datasets/<name>",
        summary="Upload prompts",
        description="They are cleaned, scored and stored as the dataset's next version.",
        status_code=201,
    )
    def upload_prompts(name: str) -> Response[Saved]:
        from facetscore.datasets.cleaning import clean
        from facetscore.datasets.importing import read_items
        from facetscore.datasets.saving import save

        dataset, embedder = Dataset(store, name), pipeline.services.embedder
        if len(app.body) > MAX_POSTED_BYTES:
            raise LimitError(f"body: over {MAX_POSTED_BYTES:,} bytes; use `facetscore dataset clean --save`")
        suffix = _SUFFIXES.get(app.current_event.headers.get("content-type", "").partition(";")[0], "")
        items, dropped = clean(read_items(app.body, "body", suffix, MAX_POSTED_ITEMS).items, embedder)
        saved = Saved(version=save(dataset, items, embedder), dropped=dropped)
        return Response(201, content_types.APPLICATION_JSON, saved)

    @app.delete(
        "/datasets/<name>", summary="Delete a dataset", description="With its versions, runs and metrics."
    )
    def delete_dataset(name: str) -> Removed:
        Dataset(store, name).delete()
        return Removed(name=name)

    @app.get(
        "/datasets/<name>/versions/<number>/items", summary="A version's items, with their prompt scores"
    )
    def version_items(name: str, number: int, paging: Paged) -> ItemPage:
        dataset = Dataset(store, name)
        rows, cursor = dataset.rows(dataset.version(number).digest).page(paging.cursor, paging.limit)
        return ItemPage(items=rows, next=cursor)

    @app.get("/datasets/<name>/versions/<number>/rewrites", summary="The rewrites tried on a version")
    def version_rewrites(name: str, number: int, paging: Paged) -> RewritePage:
        dataset = Dataset(store, name)
        attempts, cursor = dataset.attempts(dataset.version(number).number).page(paging.cursor, paging.limit)
        return RewritePage(rewrites=attempts, next=cursor)

    @app.get("/datasets/<name>/runs", summary="A dataset's runs, oldest first")
    def dataset_runs(name: str) -> Runs:
        return Runs(runs=existing(name).runs())

    @app.get("/datasets/<name>/runs/<run_id>", summary="One run, with its ranking")
    def dataset_run(name: str, run_id: str) -> RunRecord:
        return existing(name).run(run_id)

    @app.get("/datasets/<name>/runs/<run_id>/replies", summary="A run's replies, with their facet scores")
    def run_replies(name: str, run_id: str, paging: Paged) -> ReplyPage:
        dataset = existing(name)
        replies, cursor = dataset.replies(dataset.run(run_id)).page(paging.cursor, paging.limit)
        return ReplyPage(replies=replies, next=cursor)

    @app.get("/datasets/<name>/metrics", summary="A snapshot of each cycle")
    def dataset_metrics(name: str) -> Metrics:
        return Metrics(snapshots=existing(name).snapshots())
