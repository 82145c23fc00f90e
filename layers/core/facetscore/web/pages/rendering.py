"""Templates. Every value is escaped, and no page has inline script or style."""

from functools import cache
from typing import Any
from urllib.parse import urlencode

from aws_lambda_powertools.event_handler import Response
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from facetscore.web.access import LOCAL
from facetscore.web.pages.marks import pieces
from facetscore.web.resolver import Resolver
from facetscore.web.scores import path_of


def render(app: Resolver, page: str, status: int = 200, /, **values: Any) -> Response[str]:
    def query(**changes: object) -> str:
        """This page's query, with changes."""
        return "?" + urlencode({**app.current_event.query_string_parameters, **changes})

    html = (
        templates()
        .get_template(f"{page}.html")
        .render(
            values,
            base=app.base,
            page=page,
            caller=app.caller,
            signed_in=app.caller not in (None, LOCAL),
            query=query,
        )
    )
    return Response(status, "text/html; charset=utf-8", html)


def _code(text: str) -> Markup:
    """`This` as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("facetscore.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number="{:,}".format,
        share="{:.0%}".format,
        minute=lambda stamp: stamp[:16].replace("T", " "),
        words=lambda name: name.replace("_", " ").capitalize(),
        code=_code,
        path=path_of,
        pieces=pieces,
    )
    return environment
