"""Scores as JSON Lines, CSV and Parquet."""

import codecs
import csv
from collections.abc import Iterable
from itertools import islice
from typing import Any, BinaryIO, Literal

from facetscore.scoring.model import Score
from facetscore.tabular import safe_cell

Format = Literal["jsonl", "csv", "parquet"]

PARQUET_GROUP = 10_000
# The columns of a flat row, each with its Arrow type.
COLUMNS = {
    "conversation_id": "string",
    "turn": "int64",
    **dict.fromkeys(["role", "facet", "category", "routed_by", "status", "reason"], "string"),
    "score": "int64",
    **dict.fromkeys(["expected", "confidence", "p1", "p2", "p3", "p4", "p5"], "double"),
    **dict.fromkeys(["calibrated", "notable"], "bool"),
    **dict.fromkeys(["anchor", "rationale", "evidence", "evidence_polarity"], "string"),
    **dict.fromkeys(["evidence_start", "evidence_end"], "int64"),
    **dict.fromkeys(["facet_version", "prompt_version", "judge_version", "calibration_version"], "string"),
    "registry_version": "string",
}


def flat_row(score: Score) -> dict[str, Any]:
    """A score with one plain value a column, which `pandas.DataFrame` takes as it is."""
    values = dict(score)
    values.update((f"p{level}", p) for level, p in enumerate(score.distribution or (), 1))
    values.update((f"{part}_version", version) for part, version in score.versions)
    if score.evidence:
        values.update({f"evidence_{part}": value for part, value in score.evidence})
        values["evidence"] = score.evidence.text
    return {column: values.get(column) for column in COLUMNS}


def write_scores(scores: Iterable[Score], format: Format, out: BinaryIO) -> None:
    """Write scores as they arrive."""
    {"jsonl": _write_jsonl, "csv": _write_csv, "parquet": _write_parquet}[format](scores, out)


def _write_jsonl(scores: Iterable[Score], out: BinaryIO) -> None:
    for score in scores:
        out.write(score.model_dump_json().encode() + b"\n")


def _write_csv(scores: Iterable[Score], out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out), quoting=csv.QUOTE_NONNUMERIC)
    out.write(",".join(COLUMNS).encode() + b"\r\n")
    for score in scores:
        writer.writerow(safe_cell(v) if isinstance(v, str) else v for v in flat_row(score).values())


def _write_parquet(scores: Iterable[Score], out: BinaryIO) -> None:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema(list(COLUMNS.items()))
    rows = map(flat_row, scores)
    with pyarrow.parquet.ParquetWriter(out, schema) as writer:
        while group := list(islice(rows, PARQUET_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
