"""CSV and TSV, as spreadsheets and people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from facetscore.errors import InputError, LimitError

DELIMITERS = ",;\t|"
HEADER_LINES = 50
MAX_LINE = 16_000_000
NOT_UTF8 = "not UTF-8 text; save it with the encoding UTF-8 (in Excel, as CSV UTF-8)"

IsHeader = Callable[[list[str]], bool]


class Header(NamedTuple):
    offset: int
    delimiter: str = ","
    # Typed as `a, b, c`: the space after each delimiter is no part of a cell.
    padded: bool = False


def rows(stream: BinaryIO, name: str, is_header: IsHeader) -> Iterator[tuple[int, list[str]]]:
    """Each non-empty row with the line it starts on, from the header on; from the top if there is none."""
    try:
        lines = text_lines(stream)
        top = list(islice(lines, HEADER_LINES))
        yield from rows_from(chain(top, lines), find_header(top, is_header) or Header(0))
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def table(
    stream: BinaryIO, name: str, is_header: IsHeader, advice: str
) -> tuple[list[str], Iterator[tuple[int, dict[str, str]]]]:
    """The columns' keys, and each row's filled cells by key. `advice` says what a header should hold."""
    found = rows(stream, name, is_header)
    top, header = next(found, (0, []))
    if not is_header(header):
        raise InputError(f"{name}: no header; {advice}")
    keys = [key(cell) for cell in header]
    if twice := next((column for column in keys if column and keys.count(column) > 1), None):
        raise InputError(f"{name}: line {top}: two columns are called {twice!r}; delete or rename one")
    width = max(at for at, column in enumerate(keys, 1) if column)

    def filled(line: int, cells: list[str]) -> dict[str, str]:
        if any(map(str.strip, cells[width:])):
            raise InputError(f"{name}: line {line}: more cells than the header; quote cells that hold commas")
        return {column: cell for column, cell in zip(keys, cells, strict=False) if column and cell.strip()}

    return [*filter(None, keys)], ((line, filled(line, cells)) for line, cells in found if cells != header)


def text_lines(stream: BinaryIO) -> Iterator[str]:
    """The lines of a UTF-8 file, with any line ending read as a line feed."""
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
            if len(line) == MAX_LINE:
                raise LimitError(f"line {number}: over the limit of {MAX_LINE:,} characters a line")
            if has_bad_bytes(line):
                raise InputError(f"line {number}: {NOT_UTF8}")
            yield line
    finally:
        if not text.closed:
            text.detach()  # The stream stays the caller's to close.


def has_bad_bytes(text: str) -> bool:
    """Whether text decoded with `surrogateescape` came from bytes that are not UTF-8."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def find_header(lines: Iterable[str], is_header: IsHeader) -> Header | None:
    csv.field_size_limit(MAX_LINE)
    for offset, line in enumerate(lines):
        splits = {d: next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in DELIMITERS}
        if accepted := [d for d, cells in splits.items() if any(cells) and is_header(cells)]:
            delimiter = max(accepted, key=lambda d: len(splits[d]))
            return Header(offset, delimiter, padded=f"{delimiter} " in line)
    return None


def rows_from(lines: Iterable[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    body = islice(lines, header.offset, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True)
    line = header.offset + 1
    try:
        for cells in reader:
            # A table pasted from a chat ends in a code fence.
            if any(map(str.strip, cells)) and cells != ["```"]:
                yield line, cells
            line = header.offset + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line}: bad quoting ({error}); close each quoted cell and double the quotes in it"
        ) from None


@lru_cache(maxsize=1024)
def key(header_cell: str) -> str:
    """`Conversation ID`, `conversation-id` and `conversationId` are all `conversation_id`."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header_cell))
    return "_".join(re.findall(r"[^\W_]+", words.casefold()))


def safe_cell(text: str) -> str:
    """Text that a spreadsheet will show, and not run as a formula."""
    formula = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if formula else text
