import threading

import pytest
import requests

from facetscore.pipeline.keys import create_key
from facetscore.web.app import build_app
from facetscore.web.gateway import gateway, http_event
from tests.pipeline.worlds import ANGRY, chat, lines


@pytest.fixture
def api(laptop):
    app = build_app(laptop.pipeline)
    with (
        gateway(lambda event: app.resolve(event, None), "127.0.0.1", 0) as server,
        requests.Session() as session,
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        session.headers["Authorization"] = f"Bearer {create_key(laptop.store.keys, 'test', ['admin'])}"
        yield session, f"http://127.0.0.1:{server.server_port}/conversations"
        server.shutdown()


def test_a_post_is_answered_with_a_url_that_follows_it_to_its_deletion(api, laptop):
    session, url = api
    reply = session.post(url, json=chat("a", ANGRY), params={"source": "my app"})
    status_url = reply.json()["status_url"]
    assert (reply.status_code, reply.headers["Location"]) == (202, status_url)
    assert session.get(status_url).json()["status"] == "pending"
    laptop.drain()
    status = session.get(status_url).json()
    assert (status["status"], status["source"], status["turns"]) == ("complete", "my app", 1)
    assert session.delete(status_url).json()["still_in_uploads"] == []
    assert session.get(status_url).status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"", 400, "not JSON"),
        (b"\xff\xfe", 400, "not JSON"),
        (b'{"hello": 1}', 400, "body"),
        (b"[" * 100_000, 413, "levels of nesting"),
        (lines(chat("a", *["Hi"] * 10_001)).encode(), 413, "10,000 turns"),
    ],
    ids=range(5),
)
def test_a_bad_body_is_refused_with_its_cause(api, laptop, body, status, words):
    session, url = api
    reply = session.post(url, body)
    assert reply.status_code == status
    assert words in reply.json()["error"]["message"]
    assert laptop.heads() == []


def test_a_key_of_any_length_is_just_not_found(cloud):
    key = create_key(cloud.store.keys, "test", ["admin"])
    for method in ("GET", "DELETE"):
        assert cloud.stack.request(method, f"/conversations/{'a' * 3000}", key)[0] == 404


def test_an_unexpected_error_tells_nothing_of_the_text(api, laptop, monkeypatch, caplog):
    session, url = api
    monkeypatch.setattr(laptop.store.blobs, "put", lambda key, data: int(data))
    reply = session.post(url, json=chat("a", ANGRY))
    assert reply.status_code == 500
    logged = str([vars(record) for record in caplog.records])
    assert "ValueError" in logged
    assert "anger" not in reply.text + logged


def test_the_status_url_keeps_a_stage_prefix(laptop):
    headers = {"X-Api-Key": create_key(laptop.store.keys, "test", ["ingest"]), "Host": "api.example"}
    event = http_event("POST", "/prod/conversations", headers, lines(chat("a", ANGRY)).encode())
    event["requestContext"]["stage"] = "prod"
    reply = build_app(laptop.pipeline).resolve(event, None)
    assert reply["headers"]["Location"].startswith("http://api.example/prod/conversations/")
