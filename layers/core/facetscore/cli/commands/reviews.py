"""`facetscore reviews`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Local, Stack, deployment
from facetscore.errors import InputError

app = typer.Typer(name="reviews", help="What reviewers said of the scores.", no_args_is_help=True)


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Such as reviews.jsonl. Its .meta.json is written beside it.")],
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Write the reviews, with their turns' text, for `eval agreement` and `calibrate`."""
    from itertools import chain

    from facetscore.pipeline.reviews import labelled_rows

    if file.suffix != ".jsonl":
        raise InputError(f"{file}: give a name that ends in .jsonl")
    labels: dict[str, object] = {}
    with deployment(stack, local) as target:
        rows = labelled_rows(target.store)
        if not (first := next(rows, None)):
            raise InputError("there are no reviews yet; make some on the Review page of `facetscore serve`")
        try:
            with file.open("w", encoding="utf-8") as out:
                for row in chain([first], rows):
                    out.write(json.dumps(row) + "\n")
                    # Or else a facet whose labels are all 1 would be read as yes or no.
                    labels |= {facet: {"kind": "graded", "scale": [1, 5]} for facet in row["labels"]}
            file.with_suffix(".meta.json").write_text(json.dumps({"labels": labels}))
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
    typer.echo(f"wrote {file}; next, `facetscore eval agreement {file}` or `calibrate {file}`", err=True)
