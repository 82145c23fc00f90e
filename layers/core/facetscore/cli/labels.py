"""What the commands that read labelled files share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facetscore.cli.options import ids
from facetscore.cli.progress import tracked
from facetscore.errors import InputError

if TYPE_CHECKING:
    from facetscore.evaluation.agreement.cases import Selection
    from facetscore.evaluation.agreement.items import Item
    from facetscore.evaluation.agreement.study import Study

Paths = Annotated[
    list[Path] | None, typer.Argument(metavar="PATH...", help="Labelled JSONL or CSV, or folders.")
]
Part = Annotated[Literal["all", "fit", "test"], typer.Option(help="Which half of the fixed split by group.")]
Sample = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use a fair sample of N rows a file.")]
Positives = Annotated[int, typer.Option(min=0, metavar="N", help="Top the sample up to N positives a label.")]
Only = Annotated[str, typer.Option(metavar="LABEL,LABEL", help="Use only these labels.")]
Map = Annotated[
    list[str] | None, typer.Option("--map", metavar="LABEL=FACET", help="The facet that a label tests.")
]
Replay = Annotated[
    Path | None,
    typer.Option(metavar="ITEMS", help="Take readings from an earlier items.jsonl, with no judge."),
]


def pairs(texts: Iterable[str] | None, flag: str) -> dict[str, str]:
    split = [part.partition("=") for text in texts or () for part in text.split(",")]
    if not all(name.strip() and value.strip() for name, _, value in split):
        raise InputError(f"{flag} takes NAME=VALUE")
    return {name.strip(): value.strip() for name, _, value in split}


def selection(part: Part, sample: Sample, positives: Positives, only: Only, aliases: Map) -> "Selection":
    from facetscore.evaluation.agreement.cases import Selection

    return Selection(part, sample, positives, ids(only), pairs(aliases, "--map"))


def collect(study: "Study") -> "list[Item]":
    if study.skipped:
        names = ", ".join(study.skipped)
        print(f"skipped, as no facet has their name (see --map and --add-facets): {names}", file=sys.stderr)
    return list(tracked(study.items(), len(study.cases), "labels"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> str:
        if isinstance(value, tuple):
            return " to ".join(map(cell, value))
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    lines = [header, *([cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip())
