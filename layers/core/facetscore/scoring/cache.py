"""The judge's answers on disk, so that a rerun is instant and an interrupted run resumes."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from facetscore.errors import SetupError


class AnswerCache:
    """Answers by subject (a digest of judge, prompt and turn) and by the question's exact words."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        with self._guard():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Explanations quote the conversation.
            path.touch(mode=0o600)
            self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
            self._db.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; CREATE TABLE IF NOT EXISTS answers_v1 "
                "(subject TEXT, question TEXT, answer BLOB, PRIMARY KEY (subject, question)) WITHOUT ROWID"
            )

    def get(self, subject: str) -> dict[str, Any]:
        with self._guard():
            rows = self._db.execute("SELECT question, answer FROM answers_v1 WHERE subject = ?", (subject,))
            return {question: from_json(answer) for question, answer in rows}

    def put(self, answers: Iterable[tuple[str, str, object]]) -> None:
        rows = [(subject, question, to_json(answer)) for subject, question, answer in answers]
        with self._guard(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO answers_v1 VALUES (?, ?, ?)", rows)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            raise SetupError(
                f"the score cache {self._path} cannot be used ({error}); "
                "delete it, set FACETSCORE_HOME to a writable folder, or pass --no-cache"
            ) from None
