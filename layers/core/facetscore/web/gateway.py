"""An HTTP server that hands requests to a handler as API Gateway does (payload format 2.0)."""

import base64
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

Event = dict[str, Any]

# Lambda's own limit on a request.
MAX_BODY = 6 * 2**20


def http_event(method: str, target: str, headers: Mapping[str, str], body: bytes = b"") -> Event:
    url = urlsplit(target)
    headers = {name.lower(): value for name, value in headers.items()}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": url.path,
        "rawQueryString": url.query,
        "queryStringParameters": {name: ",".join(values) for name, values in parse_qs(url.query).items()},
        "headers": headers | {"x-forwarded-proto": "http"},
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
        def respond(self) -> None:
            length = self.headers.get("Content-Length", "0")
            if not length.isdecimal() or "Transfer-Encoding" in self.headers:
                return self.send_error(411)
            if int(length) > MAX_BODY:
                return self.send_error(413, f"Over the limit of {MAX_BODY:,} bytes; upload it as a file")
            reply = handle(
                http_event(self.command, self.path, dict(self.headers), self.rfile.read(int(length)))
            )
            text = reply.get("body") or ""
            body = base64.b64decode(text) if reply.get("isBase64Encoded") else text.encode()
            self.send_response(reply["statusCode"])
            for name, value in {**reply["headers"], "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, format: str, *args: Any) -> None:
            """A request line may hold a user's words."""

    return ThreadingHTTPServer((host, port), Handler)
