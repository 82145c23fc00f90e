"""A loopback server that speaks vLLM's protocol and gives the scripted judge's answers."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted import explanation, next_tokens

REPLY = "<|im_start|>assistant\n"


class JudgeServer:
    """`fault(path)` may give a status to answer with (an int) or seconds to hang (a float)."""

    def __init__(self, model="Qwen/Qwen3-8B", context=100_000, port=0):
        self.model, self.context = model, context
        self.fault = lambda path: None
        self.edit = lambda choice, request: choice
        self.requests = []
        self._ids, self._pieces, self._lock = {}, [], threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.fault = lambda path: 503  # for connections that are still open
        self._server.shutdown()
        self._server.server_close()

    def encode(self, text):
        with self._lock:
            for piece in (pieces := re.findall(r"\s*\S+|\s+", text)):
                if self._ids.setdefault(piece, len(self._pieces)) == len(self._pieces):
                    self._pieces.append(piece)
            return [self._ids[piece] for piece in pieces]

    def decode(self, tokens):
        return "".join(map(self._pieces.__getitem__, tokens))

    def answer(self, path, request):
        if path == "/v1/models":
            return 200, {"data": [{"id": self.model}]}
        if path == "/metrics":
            return 200, 'vllm:cache_config_info{block_size="16",enable_prefix_caching="True"} 1.0'
        if path == "/tokenize":
            chat = "".join(
                f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in request.get("messages", ())
            )
            return 200, {"tokens": self.encode(chat + REPLY if chat else request["prompt"])}
        if path == "/detokenize":
            return 200, {"prompt": self.decode(request["tokens"])}
        if path != "/v1/completions":
            return 404, {"detail": "Not Found"}
        if any(len(prompt) + request["max_tokens"] > self.context for prompt in request["prompt"]):
            return 400, {
                "error": {"message": f"This model's maximum context length is {self.context} tokens."}
            }
        return 200, {"choices": [self._choice(n, p, request) for n, p in enumerate(request["prompt"])]}

    def _choice(self, index, prompt, request):
        text, _, lead = self.decode(prompt).rpartition(REPLY)
        if request["max_tokens"] > 1:
            return self.edit({"index": index, "text": explanation(text), "logprobs": None}, request)
        top = next_tokens(text, lead)
        logprobs = {"top_logprobs": [top]} if request["logprobs"] else None
        return self.edit({"index": index, "text": max(top, key=top.get), "logprobs": logprobs}, request)

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                server.requests.append(self.path)
                fault = server.fault(self.path)
                if isinstance(fault, float):
                    time.sleep(fault)
                status, reply = (fault, {}) if isinstance(fault, int) else server.answer(self.path, request)
                body = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                try:
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body)
                except ConnectionError:  # the client gave up while we hung
                    self.close_connection = True

            do_GET = do_POST

            def log_message(self, *args):
                pass

        return Handler
