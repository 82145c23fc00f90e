"""`facetscore convert`."""

import sys

import typer

from facetscore.cli.reading import Columns, Files, Inputs, Speakers

app = typer.Typer()


@app.command()
def convert(files: Files, speakers: Speakers = None, columns: Columns = None) -> None:
    """Print conversations as they are read, one JSON object a line."""
    from facetscore.settings import load_settings

    inputs = Inputs(files, load_settings(speakers=speakers, columns=columns))
    for conversation in inputs:
        line = conversation.model_dump_json(exclude={"id_scope"}, exclude_defaults=True)
        sys.stdout.buffer.write(line.encode() + b"\n")
    inputs.finish()
