import pytest

from facetscore.pipeline.keys import create_key, revoke_key
from facetscore.web.app import build_app
from facetscore.web.gateway import http_event

NEEDS = {("POST", "/conversations"): "ingest", ("GET", "/conversations/<key>"): "read"}


def test_every_route_but_health_refuses_a_missing_wrong_revoked_or_under_scoped_key(world):
    app, keys = build_app(world.pipeline), world.store.keys
    by_scope = {scope: create_key(keys, scope, [scope]) for scope in ("ingest", "read", "admin")}
    revoked = create_key(keys, "old", ["admin"])
    revoke_key(keys, revoked.split("_")[1])
    wrong = by_scope["admin"][:-43] + "x" * 43

    def status(method, path, **headers):
        return app.resolve(http_event(method, path.replace("<", "").replace(">", ""), headers), None)[
            "statusCode"
        ]

    routes = {(route.method, route.path) for route in app._static_routes + app._dynamic_routes}
    assert routes > {*NEEDS, ("GET", "/health")}
    assert status("GET", "/health") == 200
    for route in {*routes, ("GET", "/unknown"), ("PUT", "/health")} - {("GET", "/health")}:
        assert status(*route) == 401
        for key in (wrong, revoked, "é", ""):
            assert (
                status(*route, authorization=f"Bearer {key}") == status(*route, **{"X-Api-Key": key}) == 401
            )
        needed = NEEDS.get(route, "read" if route[0] == "GET" else "admin")
        for scope, key in by_scope.items():
            refused = status(*route, authorization=f"bearer {key}") in (401, 403)
            assert refused == (scope not in (needed, "admin")), (route, scope)


@pytest.mark.parametrize("part", [slice(None), slice(-43, None)])
def test_only_a_hash_of_a_key_is_stored(laptop, part):
    key = create_key(laptop.store.keys, "me", ["read"])
    assert key[part].encode() not in laptop.everything_stored()
