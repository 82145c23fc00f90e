"""The `facetscore` entry point."""

import io
import sys
from typing import Annotated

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
    context_settings={"help_option_names": ["-h", "--help"]},
)
add_commands(app, "facetscore.cli.commands")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"facetscore {version('facetscore')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except FacetscoreError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
