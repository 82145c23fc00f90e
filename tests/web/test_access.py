import pytest

from facetscore.pipeline.keys import create_key, revoke_key
from facetscore.web.app import build_app
from facetscore.web.gateway import http_event

SCORE = "/conversations/<key>/scores/<turn>/<facet>"
OPEN = {("GET", "/health"), ("GET", "/static/<name>")}
READERS = {"read", "review"}
# Besides admin.
MAY = {
    ("POST", "/conversations"): {"ingest", "review"},
    ("POST", "/retrieve"): READERS,
    ("POST", "/ui/sign-out"): READERS,
    ("POST", "/score"): {"review"},
    ("POST", "/score/turn"): {"review"},
    ("POST", f"{SCORE}/explanation"): {"review"},
    ("PUT", f"{SCORE}/review"): {"review"},
}


def test_every_route_but_health_and_assets_refuses_a_missing_wrong_revoked_or_under_scoped_key(world):
    app, keys = build_app(world.pipeline), world.store.keys
    by_scope = {scope: create_key(keys, scope, [scope]) for scope in ("ingest", "read", "review", "admin")}
    revoked = create_key(keys, "old", ["admin"])
    revoke_key(keys, revoked.split("_")[1])
    wrong = by_scope["admin"][:-43] + "x" * 43

    def status(method, path, **headers):
        return app.resolve(http_event(method, path.replace("<", "").replace(">", ""), headers), None)[
            "statusCode"
        ]

    routes = {(route.method, route.path) for route in app.routes}
    assert routes > {*MAY, *OPEN}
    assert status("GET", "/health") == 200
    for route in {*routes, ("GET", "/unknown"), ("PUT", "/health")} - OPEN:
        assert status(*route) == 401
        for key in (wrong, revoked, "é", ""):
            assert (
                status(*route, authorization=f"Bearer {key}") == status(*route, **{"X-Api-Key": key}) == 401
            )
        if route == ("POST", "/ui/sign-in"):
            continue  # its key is in its body
        allowed = {"admin", *MAY.get(route, READERS if route[0] == "GET" else ())}
        for scope, key in by_scope.items():
            refused = status(*route, authorization=f"bearer {key}") in (401, 403)
            assert refused == (scope not in allowed), (route, scope)


@pytest.mark.parametrize("part", [slice(None), slice(-43, None)])
def test_only_a_hash_of_a_key_is_stored(laptop, part):
    key = create_key(laptop.store.keys, "me", ["read"])
    assert key[part].encode() not in laptop.everything_stored()
