"""Powertools' resolver, with what every route needs before and after it."""

import base64
from collections.abc import Callable, Mapping
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.event_handler.api_gateway import ResponseBuilder, Route
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from pydantic_core import from_json

from facetscore.errors import InputError
from facetscore.pipeline.keys import Key

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Resolver(APIGatewayHttpResolver):
    """Takes one request at a time."""

    def __init__(self, admit: Callable[[APIGatewayProxyEventV2, Route], Key | None]) -> None:
        super().__init__(enable_validation=True, json_body_deserializer=_json)
        self._admit = admit
        self.caller: Key | None = None

    def resolve(self, event: Mapping[str, Any], context: Any) -> dict[str, Any]:
        reply = super().resolve(event, context)
        return reply | {"headers": _HEADERS | reply["headers"]}

    @property
    def base(self) -> str:
        """The stage's prefix, if there is one."""
        return self._get_base_path()

    @property
    def body(self) -> bytes:
        body = self.current_event.body or ""
        return base64.b64decode(body) if self.current_event.is_base64_encoded else body.encode()

    @property
    def scheme(self) -> str:
        return "http" if self.current_event.headers.get("x-forwarded-proto") == "http" else "https"

    def url(self, path: str) -> str:
        return f"{self.scheme}://{self.current_event.request_context.domain_name}{self.base}{path}"

    @property
    def routes(self) -> list[Route]:
        return self._static_routes + self._dynamic_routes

    def methods_at(self, path: str) -> list[str]:
        return sorted({route.method for route in self.routes if route.rule.match(path)})

    def _remove_prefix(self, path: str) -> str:
        return path.rstrip("/") or "/"

    def _to_proxy_event(self, event: dict[str, Any]) -> APIGatewayProxyEventV2:
        # A form sends its empty fields too.
        query = {name: value for name, value in (event.get("queryStringParameters") or {}).items() if value}
        # Powertools keeps the event on its class, where the resolvers of two threads would share it.
        self.current_event = APIGatewayProxyEventV2(event | {"queryStringParameters": query}, _json)
        return self.current_event

    def _call_route(self, route: Route, route_arguments: dict[str, str]) -> ResponseBuilder[Any]:
        # Not a middleware: those run after validation, which would read a stranger's body.
        self.caller = None
        try:
            self.caller = self._admit(self.current_event, route)
            if route.dependant.body_params:
                # JSON whatever its label, as `curl -d` calls it a form.
                self.current_event.raw_event["headers"] = {
                    **self.current_event.headers,
                    "content-type": "application/json",
                }
                _json(self.body)
        except Exception as error:
            if refusal := self._call_exception_handler(error, route):
                return refusal
            raise
        return super()._call_route(route, route_arguments)


def _json(text: str | bytes) -> Any:
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"body: not JSON ({error})") from None
