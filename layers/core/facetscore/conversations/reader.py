"""The one way in for conversations: files, folders, streams and decoded JSON."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import PurePath
from typing import BinaryIO

from facetscore.conversations import limits
from facetscore.conversations.containers import Source, files_in, unpack
from facetscore.conversations.draft import Call, Draft, build
from facetscore.conversations.formats.choice import read_record
from facetscore.conversations.grouping import Groups
from facetscore.conversations.ids import Ids
from facetscore.conversations.model import Conversation
from facetscore.conversations.options import DEFAULTS, ReadOptions
from facetscore.conversations.problem import ReadProblem
from facetscore.conversations.records import records
from facetscore.conversations.speakers import with_roles
from facetscore.conversations.threads import Threads
from facetscore.errors import InputError, LimitError

__all__ = ["ReadOptions", "ReadProblem", "parse_conversation", "read_paths", "read_stream"]

Read = Conversation | ReadProblem
# Records, each after where it is, with the name of their file.
Records = tuple[str, Iterable[tuple[str, object]]]


def read_paths(paths: Sequence[str], options: ReadOptions = DEFAULTS) -> Iterator[Read]:
    """The conversations in files, folders and `-`. Bad input is yielded as problems, never raised."""
    sources = (source for path in paths for source in _sources(os.fspath(path)))
    return _read(_files(sources, options), ", ".join(map(str, paths[:3])), options)


def read_stream(stream: BinaryIO, name: str, options: ReadOptions = DEFAULTS) -> Iterator[Read]:
    """As `read_paths`, for a stream, which need not seek. Its own failures, such as a timeout, are raised."""
    return _read(_files(unpack(stream.read, name), options), name, options)


def parse_conversation(data: object, name: str, options: ReadOptions = DEFAULTS) -> Conversation:
    """The one conversation in a decoded JSON value, such as a list of messages."""
    try:
        limits.check_depth(data)
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
    found = list(_read([(name, [("", data)])], name, options))
    for item in found:
        if isinstance(item, ReadProblem):
            raise (LimitError if item.cause.startswith(limits.OVER) else InputError)(str(item))
    match found:
        case [Conversation() as conversation]:
            return conversation
    raise InputError(f"{name}: holds {len(found)} conversations; give one at a time")


def _sources(path: str) -> Iterator[Source | ReadProblem]:
    if path == "-":
        yield from unpack(sys.stdin.buffer.read, "stdin")
    elif os.path.isdir(path):
        for file in files_in(path):
            yield from [file] if isinstance(file, ReadProblem) else _sources(file)
    else:
        try:
            with open(path, "rb") as stream:
                yield from unpack(stream.read, path)
        except OSError as error:
            yield ReadProblem(path, str(error.strerror))


def _files(sources: Iterable[Source | ReadProblem], options: ReadOptions) -> Iterator[Records | ReadProblem]:
    for source in sources:
        yield source if isinstance(source, ReadProblem) else (source.name, records(source, options))


def _read(files: Iterable[Records | ReadProblem], name: str, options: ReadOptions) -> Iterator[Read]:
    item = None
    with closing(Ids()) as ids, closing(Threads()) as threads:
        for file in files:
            for item in [file] if isinstance(file, ReadProblem) else _file(*file, threads, options):
                if isinstance(item, ReadProblem):
                    yield item
                elif not ids.is_copy(item):
                    yield ids.admit(item)
        # Logs come last, as any file may carry on a conversation from another.
        for found in threads.drafts():
            item = found if isinstance(found, ReadProblem) else _built(*found, "", DEFAULTS)
            yield item if isinstance(item, ReadProblem) else ids.admit(item)
    if item is None:
        yield ReadProblem(name, "no conversations found")


def _file(
    name: str, found: Iterable[tuple[str, object]], threads: Threads, options: ReadOptions
) -> Iterator[Read]:
    stem = PurePath(name.removesuffix(".gz")).stem[:200]
    position = 0
    with closing(Groups()) as groups:
        for place, record in found:
            where = f"{name}: {place}" if place else name
            for piece in read_record(record, options):
                if isinstance(piece, Call):
                    threads.add(piece, where)
                elif isinstance(piece, Draft):
                    position += 1
                    yield _built(where, piece, f"{stem}-{position}", options)
                elif isinstance(piece, InputError):
                    position += 1
                    yield ReadProblem(where, str(piece))
                else:
                    groups.add(piece, where)
        for item in groups.drafts():
            yield item if isinstance(item, ReadProblem) else _built(*item, f"{stem}-{position + 1}", options)


def _built(where: str, draft: Draft, position_id: str, options: ReadOptions) -> Read:
    try:
        draft.messages = with_roles(draft.messages, options)
        return build(draft, position_id)
    except InputError as error:
        return ReadProblem(where, str(error))
