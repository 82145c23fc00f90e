"""The routes, put together."""

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.event_handler.exceptions import ServiceError

from facetscore.pipeline.context import Pipeline
from facetscore.web import conversations
from facetscore.web.access import RequireKey
from facetscore.web.errors import error_response


def build_app(pipeline: Pipeline) -> APIGatewayHttpResolver:
    app = APIGatewayHttpResolver()
    app.use([RequireKey(pipeline.store.keys)])
    app.exception_handler([ServiceError, Exception])(error_response)

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    conversations.add_routes(app, pipeline)
    return app
