"""`facetscore eval`: one module a subcommand."""

import typer

from facetscore.cli.discovery import add_commands

app = typer.Typer(name="eval", help="Measure the judge and the router against labels.", no_args_is_help=True)
add_commands(app, __name__)
