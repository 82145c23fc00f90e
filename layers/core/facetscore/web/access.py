"""Who may call what. It guards every path, so a new route is closed until it is named here."""

from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.event_handler.exceptions import ForbiddenError, UnauthorizedError
from aws_lambda_powertools.event_handler.middlewares import BaseMiddlewareHandler, NextMiddleware

from facetscore.pipeline.keys import Scope, find_key
from facetscore.storage.ports import Records

# Otherwise a GET needs `read`, and anything else `admin`.
_SCOPES: dict[tuple[str, str], Scope | None] = {
    ("GET", "/health"): None,
    ("POST", "/conversations"): "ingest",
}


class RequireKey(BaseMiddlewareHandler[APIGatewayHttpResolver]):
    def __init__(self, keys: Records) -> None:
        self._keys = keys

    def handler(self, app: APIGatewayHttpResolver, next_middleware: NextMiddleware) -> Response[Any]:
        event = app.current_event
        default: Scope = "read" if event.http_method == "GET" else "admin"
        if scope := _SCOPES.get((event.http_method, event.path.rstrip("/")), default):
            scheme, _, token = event.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer":
                token = event.headers.get("x-api-key", "")
            if not (key := find_key(self._keys, token.strip())):
                raise UnauthorizedError("send a valid key as `Authorization: Bearer KEY`")
            if not key.allows(scope):
                raise ForbiddenError(f"this needs a key with the {scope} scope")
        return next_middleware(app)
