"""Signing in. The cookie holds the key itself, hidden from scripts, so revoking it ends the session."""

import re
from urllib.parse import parse_qsl

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.shared.cookies import Cookie, SameSite

from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.keys import find_key
from facetscore.web.access import COOKIE
from facetscore.web.pages.rendering import render
from facetscore.web.resolver import Resolver

SECONDS = 12 * 3600
_OUR_PAGE = re.compile(r"/(ui/[\w/%-]+|docs)(\?[!-~]*)?", re.ASCII)


def add_routes(app: Resolver, pipeline: Pipeline) -> None:
    def go(path: str, token: str, seconds: int) -> Response[str]:
        cookie = Cookie(
            COOKIE,
            token,
            path=app.base or "/",
            secure=app.scheme == "https",
            http_only=True,
            max_age=seconds,
            same_site=SameSite.LAX_MODE,
        )
        return Response(303, "text/plain", "", {"Location": app.base + path}, [cookie])

    @app.post("/ui/sign-in", include_in_schema=False)
    def sign_in() -> Response[str]:
        form = dict(parse_qsl(app.body.decode(errors="replace")))
        token, then = form.get("key", "").strip(), form.get("then", "").removesuffix("?")
        key = find_key(pipeline.store.keys, token)
        if not (key and key.allows("read")):
            return render(app, "sign-in", 401, then=then, refused=True)
        return go(then if _OUR_PAGE.fullmatch(then) else "/", token, SECONDS)

    @app.post("/ui/sign-out", include_in_schema=False)
    def sign_out() -> Response[str]:
        return go("/", "", -1)
