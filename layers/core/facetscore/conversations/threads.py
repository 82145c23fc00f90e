"""Sorts logged calls, from any number of files and in any order, into conversations."""

import pickle
from array import array
from collections.abc import Iterator
from itertools import starmap
from operator import attrgetter

from facetscore.conversations.draft import SPOKEN, Call, Draft, Message
from facetscore.conversations.history import join, marks
from facetscore.conversations.problem import ReadProblem
from facetscore.conversations.spool import scratch
from facetscore.digest import digest
from facetscore.errors import InputError

_SCHEMA = """
-- `sent` and `reply` are marks, so that calls are sorted into threads without being loaded.
CREATE TABLE calls (id TEXT UNIQUE, trace TEXT, session TEXT, time REAL, size INTEGER, sent BLOB, reply BLOB);
CREATE TABLE bodies (call INTEGER PRIMARY KEY, body BLOB);
CREATE INDEX calls_by_trace ON calls (trace, session) WHERE trace IS NOT NULL;
CREATE TABLE links (call INTEGER PRIMARY KEY, thread, trace TEXT);
CREATE INDEX links_by_thread ON links (thread);
CREATE INDEX links_by_trace ON links (trace) WHERE trace IS NOT NULL;
-- The last call of each thread that has no session: its turns, its last two, and what it was sent.
CREATE TABLE tips (thread PRIMARY KEY, turns BLOB, tail BLOB, sent BLOB);
CREATE INDEX tips_by_tail ON tips (tail, length(turns));
CREATE INDEX tips_by_sent ON tips (sent);
"""
# A thread is named by its session, or else by the row of its first call.
Thread = str | int
# In characters.
DISTINCT_SESSION = 8
# The bytes of one packed mark.
MARK = 8
_DETAILS = attrgetter(*Call.__match_args__[2:])


class Threads:
    def __init__(self) -> None:
        self._db = scratch(_SCHEMA)

    def add(self, call: Call, where: str) -> None:
        """Keep a call, unless an overlapping file has given it already."""
        time = call.time.timestamp() if call.time else None
        # Of two calls logged in the same second, the one with the longer history came later.
        size = 0 if call.outer else len(call.sent)
        row = (call.id or None, call.trace or None, call.session or None, time, size)
        said = (b"", b"") if call.session else (_packed(call.sent), _packed(call.reply))
        added = self._db.execute("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)", row + said)
        if added.rowcount:
            # Plain tuples pickle several times faster than our own types.
            body = (where, [*map(tuple, call.sent)], [*map(tuple, call.reply)], *_DETAILS(call))
            self._db.execute("INSERT INTO bodies VALUES (?, ?)", (added.lastrowid, pickle.dumps(body)))

    def drafts(self) -> Iterator[tuple[str, Draft] | ReadProblem]:
        """Each conversation after where it starts, in order of first appearance."""
        calls = "SELECT rowid, trace, session, sent, reply FROM calls ORDER BY time, size, rowid"
        for row, trace, session, sent, reply in self._db.execute(calls):
            thread = session or self._thread(row, trace, sent, reply)
            self._db.execute("INSERT INTO links VALUES (?, ?, ?)", (row, thread, trace))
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
        (blob,) = self._db.execute("SELECT body FROM bodies WHERE call = ?", (row,)).fetchone()
        where, sent, reply, *rest = pickle.loads(blob)
        return where, Call([*starmap(Message, sent)], [*starmap(Message, reply)], *rest)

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

    def _thread(self, row: int, trace: str | None, sent: bytes, reply: bytes) -> Thread:
        """The thread of a call that names no session."""
        thread = None
        if trace:
            if session := self._first("SELECT session FROM calls WHERE trace = ? AND session NOTNULL", trace):
                return session
            thread = self._first("SELECT thread FROM links WHERE trace = ?", trace)
        thread = thread or self._continued(sent) or row
        if turns := sent + reply:
            tip = (thread, turns, turns[-2 * MARK :], sent)
            self._db.execute("REPLACE INTO tips VALUES (?, ?, ?, ?)", tip)
        return thread

    def _continued(self, sent: bytes) -> Thread | None:
        """The thread whose last call this history carries on from, or repeats for another reply."""
        for end in range(len(sent), 0, -MARK):
            history = sent[:end]
            if thread := self._first(
                "SELECT thread FROM tips WHERE tail = ? AND substr(turns, ?) = ? ORDER BY length(turns)",
                history[-2 * MARK :],
                -end,
                history,
            ):
                return thread
        return self._first("SELECT thread FROM tips WHERE sent = ?", sent) if len(sent) > 2 * MARK else None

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


def _packed(messages: list[Message]) -> bytes:
    return array("q", marks(messages)).tobytes()
