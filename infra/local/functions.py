"""A function's real handler, in this process, under the environment that the template gives it."""

import os
import runpy
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol
from unittest.mock import patch

from infra.local.template import ROOT, Tree


class Function(Protocol):
    def invoke(self, event: Tree) -> Any: ...


# Makes a function from its name, its part of the template, and variables to lay over its environment.
Start = Callable[[str, Tree, Mapping[str, str]], Function]


class Context:
    def __init__(self, timeout: int) -> None:
        self._deadline = time.monotonic() + timeout

    def get_remaining_time_in_millis(self) -> int:
        return int((self._deadline - time.monotonic()) * 1000)


class InProcess:
    def __init__(self, name: str, spec: Tree, overrides: Mapping[str, str]) -> None:
        self._timeout = spec["Timeout"]
        # Like one Lambda instance, it takes one event at a time.
        self._busy = threading.Lock()
        app = runpy.run_path(str(ROOT / "functions" / name / "app.py"))
        self._handler = app["handler"]
        # A handler reads its environment once, when it first makes its pipeline.
        with patch.dict(os.environ, spec["Environment"] | dict(overrides)):
            self.pipeline = app["pipeline"]()

    def invoke(self, event: Tree) -> Any:
        with self._busy:
            return self._handler(event, Context(self._timeout))
