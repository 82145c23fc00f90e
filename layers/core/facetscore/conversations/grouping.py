"""Gathers the rows of one file into conversations, however the rows are interleaved or sorted."""

import pickle
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from facetscore.conversations import limits
from facetscore.conversations.draft import Draft, Message
from facetscore.conversations.formats.rows import Row
from facetscore.conversations.problem import ReadProblem
from facetscore.conversations.spool import scratch
from facetscore.conversations.times import readings
from facetscore.errors import InputError

# Tool and system rows come on top of the turns.
MAX_ROWS = 4 * limits.TURNS


class Groups:
    def __init__(self) -> None:
        self._db = scratch("CREATE TABLE rows (name TEXT, row BLOB); CREATE INDEX by_name ON rows (name)")
        self._guessed = True

    def add(self, row: Row, where: str) -> None:
        self._guessed &= row.guessed
        self._db.execute("INSERT INTO rows VALUES (?, ?)", (row.conversation, pickle.dumps((where, *row))))

    def drafts(self) -> Iterator[tuple[str, Draft] | ReadProblem]:
        """Each conversation after where it starts, in order of first appearance."""
        if (
            self._guessed
            and self._db.execute("SELECT count(DISTINCT name) = count(*) FROM rows").fetchone()[0]
        ):
            self._db.execute("UPDATE rows SET name = ''")  # They were the ids of messages.
        for name, count in self._db.execute("SELECT name, count(*) FROM rows GROUP BY 1 ORDER BY min(rowid)"):
            found = self._db.execute(
                "SELECT row FROM rows WHERE name = ? ORDER BY rowid LIMIT ?", (name, MAX_ROWS)
            )
            rows = [pickle.loads(blob) for (blob,) in found]
            try:
                if count > MAX_ROWS:
                    raise limits.exceeded(limits.TURNS, "turns a conversation")
                yield rows[0][0], draft_of([Row(*row[1:]) for row in rows], name)
            except InputError as error:
                yield ReadProblem(rows[0][0], str(error))

    def close(self) -> None:
        self._db.close()


def draft_of(rows: Sequence[Row], name: str) -> Draft:
    times = [readings(row.time) for row in rows]
    certain = all(month_first == day_first for month_first, day_first in times)
    orders = [_order([row.order for row in rows]) or _order(reading) for reading in zip(*times, strict=True)]
    if orders[0] != orders[1]:
        raise InputError(
            f"the order of the turns depends on whether {rows[0].time!r} is day or month first; "
            "write dates as 2026-03-09, or keep the file's order with --columns timestamp="
        )
    order = orders[0] or range(len(rows))
    messages = [
        Message(s, text, times[at][0] if certain else None) for at in order for s, text in rows[at].said
    ]
    # A column of context repeats on each row until it changes.
    contexts = [
        next(same) for _, same in groupby((m for m in messages if m.speaker == "system"), itemgetter(1))
    ]
    kept = {id(message) for message in contexts}
    messages = [m for m in messages if m.speaker != "system" or id(m) in kept]
    metadata = _constants(rows) | ({} if certain else {"started": rows[order[0]].time})
    return Draft(messages, name, metadata)


def _order(keys: Sequence[Any]) -> list[int] | None:
    if None in keys:
        return None
    places = list(range(len(keys)))
    newest_first = keys[0] > keys[-1] and list(keys) == sorted(keys, reverse=True)
    return places[::-1] if newest_first else sorted(places, key=keys.__getitem__)


def _constants(rows: Sequence[Row]) -> dict[str, object]:
    """The other columns that have one value throughout, blank cells aside."""
    first: dict[str, object] = {}
    varied = {
        name
        for row in rows
        for name, value in row.others.items()
        if first.setdefault(name, value) != value and _folded(first[name]) != _folded(value)
    }
    return {name: value for name, value in first.items() if name not in varied}


def _folded(value: object) -> str:
    """`web`, `Web ` and `web.` are one value, typed three ways."""
    return unicodedata.normalize("NFKC", str(value)).casefold().strip().removesuffix(".")
