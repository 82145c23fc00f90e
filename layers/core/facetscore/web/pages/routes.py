"""The pages' routes put together, with their assets and their errors."""

from http import HTTPStatus
from importlib.resources import files

from aws_lambda_powertools.event_handler import Response

from facetscore.errors import NotFoundError
from facetscore.pipeline.context import Pipeline
from facetscore.web.pages import catalogue, conversation, datasets, explore, prompts, review, session
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver

_ASSETS = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    @app.get("/", include_in_schema=False)
    def try_it() -> Response[str]:
        return render(app, "try")

    @app.get("/static/<name>", include_in_schema=False)
    def asset(name: str) -> Response[str]:
        if name not in _ASSETS:
            raise NotFoundError("name: no such asset")
        text = files("facetscore.web").joinpath("static", name).read_text(encoding="utf-8")
        return Response(200, f"{_ASSETS[name]}; charset=utf-8", text, {"Cache-Control": "max-age=300"})

    for pages in (catalogue, conversation, datasets, explore, prompts, review, session):
        pages.add_routes(app, pipeline)


def is_page(app: Resolver) -> bool:
    path = app.current_event.path
    return path in ("", "/", "/docs") or path.startswith("/ui/")


def error_page(app: Resolver, status: int, message: str) -> Response[str]:
    if status == 401:
        event = app.current_event
        return render(app, "sign-in", status, then=f"{event.path}?{event.raw_query_string}", refused=False)
    return render(app, "error", status, phrase=HTTPStatus(status).phrase, message=message)
