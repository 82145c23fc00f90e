"""Who may call what. It guards every path, so a new route is closed until it is named here."""

import re
from dataclasses import dataclass

from aws_lambda_powertools.event_handler.api_gateway import Route
from aws_lambda_powertools.event_handler.exceptions import ForbiddenError, UnauthorizedError
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2

from facetscore.pipeline.keys import Key, Scope, find_key
from facetscore.storage.ports import Records
from facetscore.web.scores import SCORE

COOKIE = "facetscore_key"
LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
# The caller of a server that needs no keys.
LOCAL = Key(id="local", name="local", scopes=["admin"], created="")

# Otherwise a GET needs `read`, and anything else `admin`.
_SCOPES: dict[tuple[str, str], tuple[Scope, ...]] = {
    ("GET", "/health"): (),
    ("GET", "/static/<name>"): (),
    ("POST", "/ui/sign-in"): (),
    ("POST", "/ui/sign-out"): ("read",),
    ("POST", "/retrieve"): ("read",),
    ("POST", "/conversations"): ("ingest",),
    ("POST", "/score"): ("ingest", "read"),
    ("POST", "/score/turn"): ("ingest", "read"),
    ("POST", f"{SCORE}/explanation"): ("review",),
    ("PUT", f"{SCORE}/review"): ("review",),
}


def scopes_for(route: Route) -> tuple[Scope, ...]:
    return _SCOPES.get((route.method, route.path), ("read",) if route.method == "GET" else ("admin",))


@dataclass(frozen=True)
class Door:
    # None for a server on loopback, where anyone on the machine may do anything.
    keys: Records | None

    def admit(self, event: APIGatewayProxyEventV2, route: Route) -> Key | None:
        scheme, _, token = event.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            token = event.headers.get("x-api-key", "")
        cookie = "" if token else event.resolved_cookies_field.get(COOKIE, "")
        if _is_cross_site(event, by_cookie=bool(cookie)):
            raise ForbiddenError("origin: requests from other sites are refused")
        if self.keys is None:
            # Another site can point a name of its own at this machine, and then be "same origin".
            if not LOOPBACK.fullmatch(event.headers.get("host", "")):
                raise ForbiddenError("host: use localhost, or start the server with --keys")
            return LOCAL
        key = find_key(self.keys, token.strip() or cookie)
        for scope in scopes_for(route):
            if not key:
                raise UnauthorizedError("send a valid key as `Authorization: Bearer KEY`")
            if not key.allows(scope):
                raise ForbiddenError(f"this needs a key with the {scope} scope")
        return key


def _is_cross_site(event: APIGatewayProxyEventV2, *, by_cookie: bool) -> bool:
    site, origin = event.headers.get("sec-fetch-site"), event.headers.get("origin")
    if site == "same-origin":
        return False
    if origin:
        return origin.partition("://")[2] != event.headers.get("host")
    # Following a link is harmless, and programs send neither header.
    return event.http_method != "GET" and (by_cookie or bool(site))
