"""`facetscore prompts`"""

import typer

from facetscore.cli.discovery import add_commands

app = typer.Typer(
    name="prompts", help="Audit the judge, and change its prompts on evidence.", no_args_is_help=True
)
add_commands(app, __name__)
