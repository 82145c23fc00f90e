"""The records of a JSON file, one at a time: its lines, or the items of its top-level array."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from facetscore.conversations import limits
from facetscore.errors import InputError
from facetscore.tabular import NOT_UTF8, has_bad_bytes

CHUNK = 2**17

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_scan = json.JSONDecoder().raw_decode


class _Cursor:
    """A place in a text of which only the record in hand is kept."""

    def __init__(self, stream: BinaryIO) -> None:
        self._file = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        self.text = ""
        self.at = 0
        self.line = 1
        # The blanks before this place, if it is the first thing on its line.
        self.indent: str | None = ""

    def _more(self) -> bool:
        held = len(self.text) - self.at
        if held > limits.RECORD_CHARACTERS:
            raise limits.exceeded(limits.RECORD_CHARACTERS, "characters a record")
        more = self._file.read(max(CHUNK, min(held, limits.RECORD_CHARACTERS + 1 - held)))
        self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at, self.indent = to, None

    def peek(self) -> str:
        """Go to the next character that is not blank. Empty at the end."""
        while True:
            if blank := _SPACE.match(self.text, self.at)[0]:  # type: ignore[index]
                _, newline, tail = blank.rpartition("\n")
                before = "" if newline else self.indent
                self.move(self.at + len(blank))
                self.indent = None if before is None else (before + tail)[:80]
            if self.at < len(self.text) or not self._more():
                return self.text[self.at : self.at + 1]

    def decode(self, skip: int = 0) -> tuple[Any, int]:
        """The value that starts `skip` characters on, and where it ends."""
        while True:
            try:
                return _scan(self.text, _SPACE.match(self.text, self.at + skip).end())  # type: ignore[union-attr]
            except json.JSONDecodeError as error:
                line = self.line + self.text.count("\n", self.at, error.pos)
                if error.pos < len(self.text) - 12 and not error.msg.startswith("Unterminated"):
                    cause = error.msg.removesuffix(" at")
                elif self._more():
                    continue
                else:
                    cause = f"{error.msg.removesuffix(' starting at')}; the file may be cut short"
                raise InputError(f"not valid JSON at line {line} ({cause})") from None
            except RecursionError:
                raise limits.too_deep() from None
            except ValueError:
                raise InputError("a number is too long") from None

    def skip_record(self) -> None:
        """Go to the next line that is indented as this record is, or to the end."""
        start = re.compile(r"(?!)" if self.indent is None else rf"\n{self.indent}(?=[^\s\]}}])")
        while not (found := start.search(self.text, self.at)):
            self.move(max(self.at, len(self.text) - 100))
            if not self._more():
                return self.move(len(self.text))
        self.move(found.start())


def json_records(stream: BinaryIO, is_part: Callable[[Any], bool]) -> Iterator[tuple[str, Any]]:
    """Each record, or the InputError in its place, after where it is.

    An array whose first item `is_part` of something, such as a message, is one record.
    """
    cursor = _Cursor(stream)
    while first := cursor.peek():
        if first == "[" and _holds_records(cursor, is_part):
            yield from _items(cursor)
        else:
            yield f"line {cursor.line}", _record(cursor)


def _holds_records(cursor: _Cursor, is_part: Callable[[Any], bool]) -> bool:
    try:
        return not is_part(cursor.decode(skip=1)[0])
    except InputError:
        return cursor.text.startswith(("[\n", "[]"), cursor.at)


def _items(cursor: _Cursor) -> Iterator[tuple[str, Any]]:
    cursor.move(cursor.at + 1)
    count, record = 0, None
    while (first := cursor.peek()) not in ("]", ""):
        if first == ",":
            cursor.move(cursor.at + 1)
        else:
            count += 1
            yield f"line {cursor.line}, item {count}", (record := _record(cursor))
    if first:
        cursor.move(cursor.at + 1)
    elif not isinstance(record, InputError):
        yield f"line {cursor.line}", InputError("the array has no closing ]; the file may be cut short")


def _record(cursor: _Cursor) -> Any:
    line = cursor.line
    try:
        value, end = cursor.decode()
    except InputError as error:
        lost = cursor.indent is None
        cursor.skip_record()
        if lost:
            return InputError(f"{error}; the rest of the file is not read")
        return InputError(f"{error}; skipped to line {cursor.line}") if cursor.line > line + 1 else error
    source = cursor.text[cursor.at : end]
    cursor.move(end)
    try:
        if source.count("{") + source.count("[") > limits.DEPTH:
            limits.check_depth(value)
    except InputError as error:
        return error
    return InputError(NOT_UTF8) if has_bad_bytes(source) else value
