"""A clean environment that holds the package, and a network that leads nowhere."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from socketserver import BaseRequestHandler, TCPServer
from threading import Thread
from typing import Any, Self


def require(holds: bool, problem: str) -> None:
    if not holds:
        sys.exit(f"failed: {problem}")


def run(*command: str | Path, status: int = 0, **options: Any) -> str:
    """What the command printed: its result, or its message if it was meant to fail."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=900, **options)
    require(done.returncode == status, f"{' '.join(map(str, command))} gave {done.returncode}\n{done.stderr}")
    return done.stderr if status else done.stdout


@contextmanager
def serving(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]) -> Iterator[str]:
    """The address of a `facetscore serve`, on a free port."""
    with subprocess.Popen(
        [*command, "--port", "0"], cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = (re.match(r"Serving on (\S+);", line) for line in server.stderr or ())
            url = next((match[1] for match in found if match), "")
            require(bool(url), "`facetscore serve` did not start")
            yield url
        finally:
            server.terminate()


class Installed:
    def __init__(self, folder: Path, models: Path, settings: Mapping[str, str]) -> None:
        run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, folder)
        self.folder, self.program = folder, folder / "bin/facetscore"
        (self.packages,) = folder.glob("lib/*/site-packages")
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("FACETSCORE_", "PYTHON"))}
        self.environment = {**kept, **settings, "FACETSCORE_HOME": "home", "HF_HUB_CACHE": str(models)}

    def install(self, requirement: str, overrides: Path) -> None:
        """With no lock file, as a user has none."""
        pip = [sys.executable, "-m", "uv", "pip", "install", "--python", self.folder / "bin/python"]
        run(*pip, "--overrides", overrides, requirement, cwd=self.folder)

    def facetscore(self, *words: str | Path, status: int = 0) -> str:
        return run(self.program, *words, status=status, cwd=self.folder, env=self.environment)


class NoNetwork(TCPServer):
    """A proxy that counts its callers and hangs up on them."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), BaseRequestHandler)
        self.attempts = 0
        url = f"http://127.0.0.1:{self.server_address[1]}"
        proxies = {"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": "127.0.0.1"}
        self.environment = proxies | {name.upper(): value for name, value in proxies.items()}

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self.attempts += 1
        return False

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()
