"""`facetscore delete`"""

import sys
from typing import Annotated

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Local, Source, Stack, deployment

app = typer.Typer()


@app.command()
def delete(
    name: Annotated[str, typer.Argument(help="The conversation's key or id.")],
    source: Source = None,
    uploads: Annotated[
        bool, typer.Option("--uploads", help="Also remove uploads that hold it among other conversations.")
    ] = False,
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Delete a conversation for good, with its scores, results and earlier versions."""
    from facetscore.pipeline import erasure
    from facetscore.pipeline.uploads import remove_upload

    with deployment(stack, local) as target:
        key = target.key(name, source)
        kept = erasure.delete(target.store, key, shared_uploads=uploads)
        typer.echo(f"deleted {key}")
        if target.local:
            # `facetscore score` may have cached quotes from it, under names that cannot be traced back.
            for file in target.local.services.settings.home.glob("cache.sqlite*"):
                file.unlink()
        for upload in kept:
            typer.echo(
                f"still in {upload.file.key!r}, version {upload.file.version}, among other conversations"
            )
            if sys.stdin.isatty() and typer.confirm(
                "Remove that file? The others keep their scores", err=True
            ):
                remove_upload(target.store, upload)
            else:
                typer.echo("to remove it, run this again with --uploads", err=True)
