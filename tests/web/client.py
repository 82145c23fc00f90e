"""Requests straight to a handler, and a local server."""

import json
import threading
from contextlib import contextmanager
from typing import NamedTuple

from facetscore.pipeline.keys import create_key
from facetscore.web.app import build_app
from facetscore.web.gateway import http_event
from facetscore.web.server import serving


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict
    cookies: list

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    def __init__(self, handle, key=None):
        self._handle = handle
        self.headers = {"Host": "localhost"} | ({"Authorization": f"Bearer {key}"} if key else {})

    def send(self, method, target, body="", headers=None):
        body = body if isinstance(body, str) else json.dumps(body)
        reply = self._handle(http_event(method, target, self.headers | (headers or {}), body.encode()))
        return Reply(reply["statusCode"], reply["body"], reply["headers"], reply["cookies"])

    def get(self, target):
        return self.send("GET", target)

    def all(self, target, field):
        """Every item of a paged list."""
        page = self.get(target).json
        items = page[field]
        while page["next"]:
            page = self.get(f"{target}&cursor={page['next']}").json
            items += page[field]
        return items


def client_of(world):
    app = build_app(world.pipeline)
    return Client(lambda event: app.resolve(event, None), create_key(world.store.keys, "Sam", ["admin"]))


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()


@contextmanager
def served(pipeline, keys=False):
    with serving(pipeline, "127.0.0.1", 0, keys=keys) as server, running(server) as url:
        yield url
