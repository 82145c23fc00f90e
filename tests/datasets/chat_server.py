"""A loopback chat endpoint, OpenAI's and Ollama's. The model's name picks how it behaves."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer:
    """`models[name](messages)` gives a reply's text, a status, "hang", "drip", or raw bytes."""

    def __init__(self, **models):
        self.models, self.requests = models, []
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
                reply = server.models[request["model"]](request["messages"])
                if reply == "hang":
                    server._closing.wait()
                    return
                self.send_response(reply if isinstance(reply, int) else 200)
                self.end_headers()
                try:
                    while reply == "drip" and not server._closing.wait(0.02):
                        self.wfile.write(b" ")
                    said = {"message": {"content": str(reply)}}
                    body = json.dumps(said if self.path == "/api/chat" else {"choices": [said]}).encode()
                    self.wfile.write(reply if isinstance(reply, bytes) else body)
                except ConnectionError:  # the client gave up
                    pass

            def log_message(self, *args):
                pass

        return Handler
