"""Tells what kind of text a file is, and splits it into records."""

import re
from collections.abc import Iterator
from typing import Any

from facetscore.conversations.containers import HEAD_BYTES, Source
from facetscore.conversations.formats import rows, table, transcript
from facetscore.conversations.json_records import json_records
from facetscore.conversations.options import ReadOptions
from facetscore.errors import InputError, LimitError
from facetscore.tabular import NOT_UTF8, text_lines

_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|$))')


def records(source: Source, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    """Each record, or the InputError in its place, after where it is in the file."""
    try:
        yield from _split(source, options)
    except InputError as error:
        yield "", error


def _split(source: Source, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    head = source.head.decode("utf-8-sig", errors="replace")
    suffix = source.name.lower().removesuffix(".gz").rpartition(".")[2]
    if not head.strip():
        if len(source.head) >= HEAD_BYTES:
            raise LimitError(f"it begins with blank space past the limit of {HEAD_BYTES:,} bytes")
        raise InputError("the file is empty")
    if "\0" in head[:4]:
        raise InputError(NOT_UTF8)
    if _JSON.match(head):
        return json_records(source.stream, rows.is_bare_message)
    lines = re.split("\r\n|\r|\n", head)
    header = table.header_in(lines, options)
    named_table = suffix in ("csv", "tsv")
    above = "\n".join(lines[: header.offset] if header else lines)
    spoken = not named_table and transcript.has_speaker(above, options)
    named_json = suffix in ("json", "jsonl", "ndjson") and not header
    # JSON whose first line is damaged.
    if not spoken and (named_json or re.search(r'^\{"', above, re.MULTILINE)):
        return json_records(source.stream, rows.is_bare_message)
    if header and not spoken:
        return table.records(text_lines(source.stream), header, options)
    if named_table or (not spoken and table.looks_like_one(lines)):
        raise table.no_header(lines, options)
    return transcript.records(text_lines(source.stream), options)
