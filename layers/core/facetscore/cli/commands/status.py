"""`facetscore status` and `facetscore redrive`"""

import json
from itertools import islice
from typing import Annotated

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Local, Source, Stack, deployment, work_off
from facetscore.cli.options import Json
from facetscore.cli.statuses import conversation_lines, upload_lines

app = typer.Typer()


@app.command()
def status(
    name: Annotated[
        str | None, typer.Argument(help="An uploaded file, or a conversation's key or id.")
    ] = None,
    source: Source = None,
    failed: Annotated[bool, typer.Option("--failed", help="List only what failed.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="Most uploads and conversations to list.")] = 20,
    as_json: Json = False,
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Show how far a stack has come with a file or a conversation, or with the latest of each."""
    from facetscore.pipeline.conversations import LISTED, get_head, heads
    from facetscore.pipeline.uploads import latest_upload, upload_heads, upload_status, uploads

    with deployment(stack, local) as target:
        store = target.store
        if name is None:
            files, found = list(islice(uploads(store), limit)), heads(store, ["failed"] if failed else LISTED)
        elif upload := latest_upload(store, name):
            files, found = [upload], upload_heads(store, upload)
        else:
            files, found = [], iter([get_head(store, target.key(name, source))])
        shown = ["failed"] if failed else LISTED
        statuses = [status for file in files if (status := upload_status(store, file)).status in shown]
        summaries = list(islice((head.summary() for head in found if head.status in shown), limit))
        queued = {queue: store.queues[queue].depth() for queue in store.queues}
    if as_json:
        report = {"uploads": statuses, "conversations": summaries, "queued": queued}
        typer.echo(json.dumps(report, default=lambda model: model.model_dump()))
        return
    for lines in [*map(upload_lines, statuses), *map(conversation_lines, summaries)]:
        typer.echo(lines)
    typer.echo(f"{sum(queued.values()):,} messages queued", err=True)


@app.command()
def redrive(stack: Stack = DEFAULT_STACK, local: Local = False) -> None:
    """Run again the work that ended in the dead letters. Turns already scored are kept."""
    from facetscore.pipeline import upkeep

    with deployment(stack, local) as target:
        conversations, files = upkeep.redrive(target.store)
        typer.echo(f"queued again: {conversations:,} conversations, {files:,} files")
        if target.local:
            target.local.resume()
            work_off(target.local)
