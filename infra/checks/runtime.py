"""A function's artifact under Lambda's own runtime client, fed by a Runtime API on loopback. Linux only."""

import json
import os
import queue
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from infra.checks.builds import BUILD, artifact, baked_embedder, is_image, runtime, runtime_client
from infra.local.resources import emulator_environment
from infra.local.template import ROOT, Tree

# In a mount namespace of the function's own, everything that it could think of writing to but /tmp.
_READ_ONLY = """set -e
mount --bind /tmp /tmp
mount -o remount,bind,ro /
for folder in "$0" /dev/shm; do mount --bind "$folder" "$folder"; mount -o remount,bind,ro "$folder"; done
cd "$PWD"
exec "$@"
"""


@cache
def read_only() -> list[str]:
    """What to put before a command, or nothing where this machine allows no such namespace."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", _READ_ONLY, str(ROOT)]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


class UnderRuntime:
    """The process starts on the first event, as in a cold start."""

    def __init__(self, name: str, spec: Tree, overrides: Mapping[str, str], resources: ExitStack) -> None:
        self.path = artifact(name, spec)
        self._spec, self._resources = spec, resources
        self._events: queue.Queue[Tree] = queue.Queue()
        self._replies: queue.Queue[tuple[str, Any]] = queue.Queue()
        self._process: subprocess.Popen[bytes] | None = None
        self._log = BUILD / f"{name}.log"
        self._environment = {
            **emulator_environment(os.environ["AWS_ENDPOINT_URL"]),
            **spec["Environment"],
            **({"FACETSCORE_EMBEDDER": baked_embedder()} if is_image(spec) else {}),
            **overrides,
            "FACETSCORE_HOME": resources.enter_context(tempfile.TemporaryDirectory(dir="/tmp")),
            "PYTHONPATH": os.pathsep.join(map(str, [*self.path, runtime_client()])),
            "PATH": os.environ["PATH"],
            "HOME": str(BUILD / "no-home"),
        }
        self.init_seconds = self.first_call_seconds = 0.0

    def invoke(self, event: Tree) -> Any:
        is_cold = self._process is None
        if is_cold:
            self._start()
        self._events.put(event)
        kind, reply = self._replies.get(timeout=self._spec["Timeout"])
        if is_cold:
            self.first_call_seconds = time.monotonic() - self._started - self.init_seconds
        if kind != "response":
            raise RuntimeError(f"{reply}; see {self._log}")
        return reply

    def peak_megabytes(self) -> int:
        assert self._process
        return (
            int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self._process.pid}/status").read_text())[0])
            // 1024
        )

    def _start(self) -> None:
        server = ThreadingHTTPServer(("127.0.0.1", 0), self._runtime_api())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._resources.callback(server.shutdown)
        # -S: nothing that is installed on this machine can be imported.
        command = [*read_only(), runtime()[0], "-S", "-m", "awslambdaric", "app.handler"]
        environment = self._environment | {"AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{server.server_port}"}
        self._started = time.monotonic()
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, cwd=self.path[0], env=environment, stdout=log, stderr=log
            )
        process = self._process
        threading.Thread(target=lambda: self._replies.put(("exit", f"exit status {process.wait()}"))).start()
        self._resources.callback(self._process.kill)

    def _runtime_api(self) -> type[BaseHTTPRequestHandler]:
        function = self

        class RuntimeApi(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                function.init_seconds = function.init_seconds or time.monotonic() - function._started
                event = json.dumps(function._events.get()).encode()
                deadline = int((time.time() + function._spec["Timeout"]) * 1000)
                # The client crashes without any one of these.
                headers = dict.fromkeys(["Aws-Request-Id", "Invoked-Function-Arn", "Trace-Id"], "local")
                self._answer(200, event, headers | {"Deadline-Ms": str(deadline)})

            def do_POST(self) -> None:
                reply = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                function._replies.put((self.path.rpartition("/")[2], reply))
                with suppress(ConnectionError):  # after its last reply the process may be gone
                    self._answer(202, b"", {})

            def _answer(self, status: int, body: bytes, headers: dict[str, str]) -> None:
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(f"Lambda-Runtime-{name}", value)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        return RuntimeApi
