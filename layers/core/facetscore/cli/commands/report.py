"""`facetscore report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli.reading import Columns, Inputs, Speakers
from facetscore.errors import InputError

app = typer.Typer()

Scores = Annotated[
    list[Path],
    typer.Argument(metavar="SCORES...", help="From `score --format jsonl`. Two files are compared."),
]
Conversations = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="A file or folder that was scored, for its text and metadata. Repeatable."
    ),
]
Compare = Annotated[
    str | None, typer.Option(metavar="KEY[=A,B]", help="Compare two values of this metadata.")
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="HTML", help="The file to write.")]


@app.command()
def report(
    scores: Scores,
    conversations: Conversations = None,
    compare: Compare = None,
    output: Output = Path("report.html"),
    speakers: Speakers = None,
    columns: Columns = None,
) -> None:
    """Write one HTML file: levels, coverage, turns worth reading, and a comparison of two groups."""
    from facetscore.reporting.page import render
    from facetscore.reporting.report import make_report
    from facetscore.settings import load_settings

    if output.resolve() in {Path(path).resolve() for path in (*scores, *(conversations or ()))}:
        raise InputError(f"{output}: the report would overwrite one of its own inputs")
    inputs = Inputs(conversations or (), load_settings(speakers=speakers, columns=columns))
    page = render(make_report(scores, inputs if conversations else (), compare))
    try:
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}") from None
    print(f"Wrote {output}", file=sys.stderr)
    inputs.finish()
