"""An HTTP server that hands requests to a handler as API Gateway does (payload format 2.0)."""

import base64
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from facetscore.web.errors import ErrorReply

Event = dict[str, Any]

# Lambda's own limit on a request.
MAX_BODY = 6 * 2**20


class _Server(ThreadingHTTPServer):
    # At the default of 5, a burst of connections is dropped.
    request_queue_size = 128


def http_event(method: str, target: str, headers: Mapping[str, str], body: bytes = b"") -> Event:
    url = urlsplit(target)
    headers = {name.lower(): value for name, value in headers.items()}
    cookies = [cookie.strip() for cookie in headers.pop("cookie", "").split(";") if cookie.strip()]
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": url.path,
        "rawQueryString": url.query,
        "queryStringParameters": {name: ",".join(values) for name, values in parse_qs(url.query).items()},
        "headers": {"x-forwarded-proto": "http"} | headers,
        "cookies": cookies,
        "requestContext": {
            "domainName": headers.get("host", "localhost"),
            "stage": "$default",
            "http": {"method": method, "path": url.path},
        },
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }


def gateway(handle: Callable[[Event], Event], host: str, port: int) -> ThreadingHTTPServer:
    """`handle` is called from a thread for each request."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 60

        def respond(self) -> None:
            length = self.headers.get("Content-Length", "0")
            if not length.isdecimal() or "Transfer-Encoding" in self.headers:
                return self.send_error(411, "body: send its Content-Length")
            if int(length) > MAX_BODY:
                return self.send_error(
                    413, f"body: over the limit of {MAX_BODY:,} bytes; upload it as a file"
                )
            body = self.rfile.read(int(length))
            self.answer(handle(http_event(self.command, self.path, dict(self.headers), body)))

        def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
            body = ErrorReply.of(code, message or "the request cannot be read").model_dump_json()
            self.answer({"statusCode": code, "headers": {"Content-Type": "application/json"}, "body": body})

        def answer(self, reply: Event) -> None:
            text = reply.get("body") or ""
            body = base64.b64decode(text) if reply.get("isBase64Encoded") else text.encode()
            self.send_response(reply["statusCode"])
            for name, value in {**reply["headers"], "Content-Length": len(body)}.items():
                self.send_header(name, value)
            for cookie in reply.get("cookies", ()):
                self.send_header("Set-Cookie", cookie)
            with suppress(ConnectionError):  # the browser has moved on
                self.end_headers()
                self.wfile.write(body if self.command != "HEAD" else b"")

        def __getattr__(self, name: str) -> Callable[[], None]:
            """Every method goes to the handler, as `do_GET` or the like."""
            if name.startswith("do_"):
                return self.respond
            raise AttributeError(name)

        def log_message(self, format: str, *args: Any) -> None:
            """A request line may hold a user's words."""

    return _Server((host, port), Handler)
