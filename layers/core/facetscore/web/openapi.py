"""The OpenAPI document, and the page that is made from it."""

import json
from functools import cache
from typing import Any

from aws_lambda_powertools.event_handler import Response, content_types
from aws_lambda_powertools.event_handler.api_gateway import Route

from facetscore.web.access import scopes_for
from facetscore.web.errors import ErrorReply
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver

Tree = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_CONVERSATION = {
    "application/json": {
        "schema": {"type": ["object", "array"], "description": "Any JSON format that facetscore reads."},
        "example": {"id": "hello", "messages": [{"role": "user", "content": "Thanks, that fixed it!"}]},
    },
    "text/plain": {"schema": {"type": "string"}, "example": "User: Thanks, that fixed it!"},
}
_CSV = {"text/csv": {"schema": {"type": "string"}, "example": "name\nDelivery complaint\n"}}
_PROMPTS = {
    "application/json": {"schema": {"type": "array"}, "example": [{"prompt": "Why is the sky blue?"}]},
    "text/csv": {"schema": {"type": "string"}, "example": "prompt,answer\nWho wrote Dracula?,Stoker\n"},
    "text/plain": {"schema": {"type": "string"}, "example": "Why is the sky blue?\nWho wrote Dracula?\n"},
}
# Bodies that go to our own readers, which Powertools knows nothing of.
_BODIES = {"/score": _CONVERSATION, "/conversations": _CONVERSATION, "/facets": _CSV, "/facets/preview": _CSV}
_BODIES["/datasets/<name>"] = _PROMPTS
_ERROR = {"content": {content_types.APPLICATION_JSON: {"schema": {"$ref": f"{_SCHEMAS}ErrorReply"}}}}
_ERRORS = {
    "400": "The request cannot be used as given.",
    "401": "The key is missing, wrong or revoked.",
    "403": "The key lacks a scope, or the request came from another site.",
    "404": "It does not exist, or was deleted.",
    "413": "Past a limit.",
    "503": "A model or setting is missing.",
}


def add_routes(app: Resolver) -> None:
    document = cache(lambda: _document(app))

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response[str]:
        served = document() | {"servers": [{"url": app.base or "/"}]}
        return Response(200, content_types.APPLICATION_JSON, json.dumps(served))

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response[str]:
        return render(app, "docs", document=document(), errors=_ERRORS)


def _document(app: Resolver) -> Tree:
    document: Tree = json.loads(
        app.get_openapi_json_schema(title="facetscore", version="1"), object_hook=_tuples
    )
    for route in app.routes:
        if route.include_in_schema:
            _complete(document["paths"][route.openapi_path][route.method.lower()], route)
    error = ErrorReply.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas = document["components"]["schemas"]
    schemas |= error.pop("$defs") | {"ErrorReply": error}
    del schemas["HTTPValidationError"]
    # Such as the query models, whose fields became parameters.
    text = json.dumps(document)
    document["components"]["schemas"] = {
        name: s for name, s in schemas.items() if f'{_SCHEMAS}{name}"' in text
    }
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document


def _tuples(node: Tree) -> Tree:
    """A tuple of one type is a list of a fixed length, which more tools can read."""
    if (members := node.get("prefixItems")) and members.count(members[0]) == len(members):
        node["items"] = node.pop("prefixItems")[0]
    return node


def _complete(operation: Tree, route: Route) -> None:
    del operation["responses"]["422"]
    operation["responses"] |= {status: _ERROR | {"description": text} for status, text in _ERRORS.items()}
    operation["security"] = [{"key": list(scopes)} if (scopes := scopes_for(route)) else {}]
    if route.method == "POST" and route.path in _BODIES:
        operation["requestBody"] = {"required": True, "content": _BODIES[route.path]}
    # Powertools leaves out the bounds and defaults of a query model's fields.
    models = (param.field_info.annotation for param in route.dependant.query_params)
    for model in (model for model in models if hasattr(model, "model_json_schema")):
        fields = model.model_json_schema()["properties"]  # type: ignore[union-attr]
        for parameter in operation["parameters"]:
            parameter["schema"] = fields.get(parameter["name"], parameter["schema"])
