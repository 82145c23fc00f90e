"""Events as lines of a file, for `tail -f`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class EventLog:
    def __init__(self, path: Path) -> None:
        self._path = path

    def emit(self, kind: str, detail: Mapping[str, Any], *, notice: str | None = None) -> None:
        with self._path.open("a", encoding="utf-8") as log:
            log.write(json.dumps({"detail-type": kind, "detail": detail, "notice": notice}) + "\n")
