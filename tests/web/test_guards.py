from urllib.parse import urlencode

import pytest

from facetscore.pipeline.keys import create_key, revoke_key
from facetscore.web.app import build_app
from tests.web.client import Client

TEXT = {"text": "Hi"}


def visitor(laptop, keys):
    app = build_app(laptop.pipeline, keys=keys)
    return Client(lambda event: app.resolve(event, None))


def test_a_server_without_keys_checks_host_and_origin(laptop):
    client = visitor(laptop, keys=False)
    for headers in ({}, {"Host": "127.0.0.1:8080", "Origin": "http://127.0.0.1:8080"}, {"Host": "[::1]:1"}):
        assert client.send("POST", "/retrieve", TEXT, headers).status == 200
    for headers in (
        {"Host": "other.example", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.other.example"},
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert client.send("POST", "/retrieve", TEXT, headers).status == 403, headers
    assert client.send("GET", "/ui/explore", headers={"Sec-Fetch-Site": "cross-site"}).status == 200


def test_a_session_writes_only_from_our_pages_and_ends_with_its_key(laptop):
    client, key = visitor(laptop, keys=True), create_key(laptop.store.keys, "Sam", ["review"])
    assert 'name="key"' in client.get("/ui/review").text
    (cookie,) = client.send("POST", "/ui/sign-in", f"key={key}", {"X-Forwarded-Proto": "https"}).cookies
    assert {"HttpOnly", "Secure", "SameSite=Lax"} < set(cookie.split("; "))
    client.headers["Cookie"] = f"theirs=1; {cookie.partition(';')[0]}"
    assert client.get("/ui/review").status == 200
    origins = [{"Origin": "http://localhost"}, {"Origin": "http://other.example"}, {}]
    assert [client.send("POST", "/retrieve", TEXT, headers).status for headers in origins] == [200, 403, 403]
    revoke_key(laptop.store.keys, key.split("_")[1])
    assert client.get("/ui/review").status == 401


@pytest.mark.parametrize(
    ("then", "location"),
    [("/ui/explore?facet=joy", "/ui/explore?facet=joy"), ("//other.example", "/"), ("/ui/a\r\nX: 1", "/")],
)
def test_signing_in_leads_only_to_our_pages(laptop, then, location):
    form = urlencode({"key": create_key(laptop.store.keys, "Sam", ["read"]), "then": then})
    assert visitor(laptop, keys=True).send("POST", "/ui/sign-in", form).headers["Location"] == location
