"""A catalogue as a CSV that a spreadsheet opens safely and that loads again."""

import csv
from collections.abc import Iterable
from typing import TextIO

from facetscore.catalogue.builtin import COLUMNS, NONE, Row
from facetscore.tabular import safe_cell


def write_rows(rows: Iterable[Row], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in rows:
        cells = row | {column: row.get(column) or NONE for column in ("priority", "gate")}
        writer.writerow(safe_cell(cells.get(column, "")) for column in COLUMNS)
