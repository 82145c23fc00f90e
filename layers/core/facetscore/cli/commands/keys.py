"""`facetscore keys`"""

from typing import Annotated, get_args

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Local, Stack, deployment
from facetscore.errors import InputError

app = typer.Typer(name="keys", help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    scope: Annotated[str, typer.Option(help="ingest, read, review or admin, or several with commas.")],
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Print a new key. It is not stored, and cannot be shown again."""
    from facetscore.pipeline.keys import Scope, create_key

    asked = {part.strip().lower() for part in scope.split(",")}
    scopes = [known for known in get_args(Scope) if known in asked]
    if len(scopes) < len(asked):
        raise InputError(f"--scope {scope}: choose from {', '.join(get_args(Scope))}")
    with deployment(stack, local) as target:
        typer.echo(create_key(target.store.keys, name, scopes))


@app.command("list")
def list_(stack: Stack = DEFAULT_STACK, local: Local = False) -> None:
    """List the keys' ids, scopes and names."""
    from facetscore.pipeline.keys import list_keys

    with deployment(stack, local) as target:
        for key in list_keys(target.store.keys):
            state = f"revoked {key.revoked[:10]}" if key.revoked else f"created {key.created[:10]}"
            typer.echo(f"{key.id}  {state}  {','.join(key.scopes):<12} {key.name}")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `keys list` shows it.")],
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Refuse a key from the next request on."""
    from facetscore.pipeline.keys import revoke_key

    with deployment(stack, local) as target:
        revoke_key(target.store.keys, key_id)
    typer.echo(f"revoked {key_id}", err=True)
