"""Sorts logged calls, from any number of files and in any order, into conversations."""

import pickle
from array import array
from collections.abc import Iterator

from facetscore.conversations.draft import SPOKEN, Call, Draft
from facetscore.conversations.history import join, marks
from facetscore.conversations.problem import ReadProblem
from facetscore.conversations.spool import scratch
from facetscore.digest import digest
from facetscore.errors import InputError

_SCHEMA = """
CREATE TABLE calls (id TEXT UNIQUE, trace TEXT, session TEXT, time REAL, size INTEGER, call BLOB);
CREATE INDEX calls_by_trace ON calls (trace, session);
CREATE TABLE links (call INTEGER PRIMARY KEY, thread, trace TEXT);
CREATE INDEX links_by_thread ON links (thread);
CREATE INDEX links_by_trace ON links (trace);
-- The last call of each thread that has no session: its turns, its last two, and what it was sent.
CREATE TABLE tips (thread PRIMARY KEY, turns BLOB, tail BLOB, sent BLOB);
CREATE INDEX tips_by_tail ON tips (tail, length(turns));
CREATE INDEX tips_by_sent ON tips (sent);
"""
# A thread is named by its session, or else by the row of its first call.
Thread = str | int
# In characters.
DISTINCT_SESSION = 8


class Threads:
    def __init__(self) -> None:
        self._db = scratch(_SCHEMA)

    def add(self, call: Call, where: str) -> None:
        """Keep a call, unless an overlapping file has given it already."""
        time = call.time.timestamp() if call.time else None
        # Of two calls logged in the same second, the one with the longer history came later.
        size = 0 if call.outer else len(call.sent)
        row = (call.id or None, call.trace or None, call.session or None, time, size)
        self._db.execute(
            "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?)",
            (*row, pickle.dumps((where, call))),
        )

    def drafts(self) -> Iterator[tuple[str, Draft] | ReadProblem]:
        """Each conversation after where it starts, in order of first appearance."""
        for (row,) in self._db.execute("SELECT rowid FROM calls ORDER BY time, size, rowid"):
            _, call = self._load(row)
            thread = self._thread(call, row)
            self._db.execute("INSERT INTO links VALUES (?, ?, ?)", (row, thread, call.trace or None))
        for thread, first in self._db.execute("SELECT thread, min(call) FROM links GROUP BY 1 ORDER BY 2"):
            where, call = self._load(first)
            try:
                draft = join(self._calls(thread))
            except InputError as error:
                yield ReadProblem(where, str(error))
                continue
            if any(message.speaker in SPOKEN for message in draft.messages):
                self._name(thread, draft, call)
                yield where, draft

    def _load(self, row: int) -> tuple[str, Call]:
        (blob,) = self._db.execute("SELECT call FROM calls WHERE rowid = ?", (row,)).fetchone()
        return pickle.loads(blob)  # type: ignore[no-any-return]

    def _calls(self, thread: Thread) -> Iterator[Call]:
        rows = self._db.execute(
            "SELECT links.call FROM links JOIN calls ON calls.rowid = links.call WHERE thread = ? "
            "ORDER BY min(time) OVER (PARTITION BY coalesce(links.trace, links.call)), "
            "iif(time IS NULL, NULL, links.trace), time, size, links.call",
            (thread,),
        )
        return (self._load(row)[1] for (row,) in rows)

    def _first(self, query: str, *values: object) -> Thread | None:
        found = self._db.execute(f"{query} LIMIT 1", values).fetchone()
        return found[0] if found else None

    def _thread(self, call: Call, row: int) -> Thread:
        if session := call.session or self._first(
            "SELECT session FROM calls WHERE trace = ? AND session IS NOT NULL", call.trace
        ):
            return session
        sent = marks(call.sent)
        turns = sent + marks(call.reply)
        thread = (
            self._first("SELECT thread FROM links WHERE trace = ?", call.trace)
            or self._continued(sent)
            or row
        )
        if turns:
            tip = (thread, _packed(turns), _packed(turns[-2:]), _packed(sent))
            self._db.execute("REPLACE INTO tips VALUES (?, ?, ?, ?)", tip)
        return thread

    def _continued(self, sent: list[int]) -> Thread | None:
        """The thread whose last call this history carries on from, or repeats for another reply."""
        for end in range(len(sent), 0, -1):
            history = _packed(sent[:end])
            if thread := self._first(
                "SELECT thread FROM tips WHERE tail = ? AND substr(turns, ?) = ? ORDER BY length(turns)",
                _packed(sent[max(0, end - 2) : end]),
                -len(history),
                history,
            ):
                return thread
        return self._first("SELECT thread FROM tips WHERE sent = ?", _packed(sent)) if len(sent) > 2 else None

    def _name(self, thread: Thread, draft: Draft, first: Call) -> None:
        """Global only where no other conversation, in any file, can have the same name."""
        if isinstance(thread, str):
            # An application's own log has only the latest turns, and "1" is anybody's session.
            is_whole = not first.outer and len(thread) >= DISTINCT_SESSION
            draft.id, draft.id_scope = thread, "global" if is_whole else "file"
            return
        # People do open alike, word for word, and a history does not say whose it is. So all of it counts.
        said = [(message.speaker, message.text) for message in draft.messages]
        draft.id = f"log-{digest(first.id, str(first.time), said, length=16)}"
        draft.id_scope = "global" if first.id or first.time else "position"

    def close(self) -> None:
        self._db.close()


def _packed(turns: list[int]) -> bytes:
    return array("q", turns).tobytes()
