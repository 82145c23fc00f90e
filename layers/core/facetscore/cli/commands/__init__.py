"""One module a command or command group, each with a Typer `app`."""
