"""Folders, gzip and zip: from what was given to the plain files inside it."""

import gzip
import io
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any, BinaryIO, NamedTuple

from facetscore.conversations import limits
from facetscore.conversations.problem import ReadProblem
from facetscore.errors import InputError

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".gz", ".zip")
HEAD_BYTES = 2**16

_EXPORTED = re.compile(r"conversations([-_]\d+)?\.json")
_EXPORT_MARKS = {"chat.html", "user.json", "users.json"}


class Source(NamedTuple):
    name: str
    stream: BinaryIO
    # The start of `stream`, to tell its kind by.
    head: bytes


class _Metered(io.RawIOBase):
    """Reads ahead and counts, on a stream that need not seek."""

    def __init__(self, read: Callable[[int], bytes], check: Callable[[int], None] | None = None) -> None:
        self._read, self._check = read, check
        self.count = 0
        self.head = b""
        while len(self.head) < HEAD_BYTES and (more := self._next(HEAD_BYTES)):
            self.head += more
        self._unread = io.BytesIO(self.head)

    def _next(self, size: int) -> bytes:
        try:
            data = self._read(size)
        except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError):
            raise InputError("the compressed data is damaged or cut short") from None
        self.count += len(data)
        if self._check:
            self._check(self.count)
        return data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread.read(len(buffer)) or self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def files_in(folder: str) -> Iterator[str | ReadProblem]:
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (os.path.join(parent, name) for name in _worth_reading(files))
    yield from (ReadProblem(error.filename, str(error.strerror)) for error in errors)


def _worth_reading(paths: Iterable[str]) -> list[str]:
    """Files of our kinds. Of a ChatGPT or Claude export, only those that hold its conversations."""
    names = {path: PurePath(path).name.lower() for path in sorted(paths)}
    exported = [path for path, name in names.items() if _EXPORTED.fullmatch(name)]
    if exported and not _EXPORT_MARKS.isdisjoint(names.values()):
        return exported
    return [path for path, name in names.items() if name.endswith(SUFFIXES) and not name.startswith(".")]


def unpack(
    read: Callable[[int], bytes], name: str, layers: int = 0, check: Callable[[int], None] | None = None
) -> Iterator[Source | ReadProblem]:
    try:
        if layers > limits.LAYERS:
            raise limits.exceeded(limits.LAYERS, "layers of compression")
        raw = _Metered(read, check)
        stream = io.BufferedReader(raw, HEAD_BYTES)
        if raw.head.startswith(b"\x1f\x8b"):
            expanded = gzip.GzipFile(fileobj=stream, mode="rb")
            yield from unpack(
                expanded.read1, name, layers + 1, lambda n: limits.check_expansion(raw.count, n)
            )
        elif raw.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from _unzip(stream, name, layers + 1)
        else:
            yield Source(name, stream, raw.head)
    except InputError as error:
        yield ReadProblem(name, str(error))


def _unzip(stream: BinaryIO, name: str, layers: int) -> Iterator[Source | ReadProblem]:
    # A zip's index is at its end.
    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(HEAD_BYTES):
            copy.write(chunk)
        packed = copy.tell()
        try:
            archive = zipfile.ZipFile(copy)
            if "[Content_Types].xml" in archive.namelist():
                raise InputError("an Excel or Word file; save it as CSV UTF-8 or as plain text")
            members = [archive.getinfo(path) for path in _worth_reading(archive.namelist())]
            limits.check_expansion(packed, sum(member.file_size for member in members))
            for member in members:
                # The other methods expand without bound in one read.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError("the zip is not compressed with deflate; unzip it first")
                yield from unpack(archive.open(member).read, f"{name}/{member.filename}", layers)
        except (zipfile.BadZipFile, RuntimeError, OSError, ValueError):
            raise InputError("the zip is damaged, cut short or encrypted") from None
