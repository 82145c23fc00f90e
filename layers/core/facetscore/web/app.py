"""The routes, put together."""

from aws_lambda_powertools.event_handler import Response, content_types
from aws_lambda_powertools.event_handler.exceptions import ServiceError

from facetscore.pipeline.context import Pipeline
from facetscore.web import conversations, datasets, facets, health, openapi, pages, scores, scoring
from facetscore.web.access import Door
from facetscore.web.errors import ErrorReply, explained
from facetscore.web.resolver import Resolver


def build_app(pipeline: Pipeline, *, keys: bool = True) -> Resolver:
    """Without `keys`, it answers only requests that name loopback."""
    app = Resolver(Door(pipeline.store.keys if keys else None).admit)

    def failed(error: Exception) -> Response[str]:
        status, message = explained(error)
        if pages.is_page(app):
            return pages.error_page(app, status, message)
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        if status == 405:
            headers["Allow"] = ", ".join(app.methods_at(app.current_event.path))
        body = ErrorReply.of(status, message).model_dump_json()
        return Response(status, content_types.APPLICATION_JSON, body, headers)

    def unmatched(_: Exception) -> Response[str]:
        if allowed := app.methods_at(app.current_event.path):
            raise ServiceError(405, f"method: use {' or '.join(allowed)}")
        raise ServiceError(404, "path: there is nothing here; /docs lists the routes")

    app.exception_handler([ServiceError, Exception])(failed)
    app.not_found(unmatched)
    for routes in (health, facets, scoring, conversations, scores, datasets, pages):
        routes.add_routes(app, pipeline)
    openapi.add_routes(app)
    return app
