"""`facetscore dataset`."""

import typer

from facetscore.cli.discovery import add_commands

app = typer.Typer(
    name="dataset", help="Make test sets, run assistants on them, and improve them.", no_args_is_help=True
)
add_commands(app, __name__)
