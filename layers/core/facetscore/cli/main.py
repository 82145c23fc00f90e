"""The `facetscore` entry point."""

import io
import sys

import typer

from facetscore.cli.discovery import add_commands
from facetscore.errors import FacetscoreError

app = typer.Typer(
    name="facetscore",
    help="Score each turn of a conversation on the facets that matter to it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
add_commands(app, "facetscore.cli.commands")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except FacetscoreError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
