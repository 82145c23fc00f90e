"""`facetscore results`"""

import sys
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Deployment, Local, Source, Stack, deployment
from facetscore.errors import InputError

if TYPE_CHECKING:
    from facetscore.pipeline.scores import StoredScore

app = typer.Typer()


@app.command()
def results(
    name: Annotated[
        str | None, typer.Argument(help="An uploaded file, or a conversation's key or id.")
    ] = None,
    source: Source = None,
    where: Annotated[
        str | None,
        typer.Option(metavar="RULE", help='Such as "self-harm>=4". Alone, it searches all notable scores.'),
    ] = None,
    since: Annotated[datetime | None, typer.Option(help="Leave out earlier turns (UTC).")] = None,
    format: Annotated[Literal["jsonl", "csv"], typer.Option(help="How to print them.")] = "jsonl",
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Print the scores that a stack has stored."""
    from facetscore.pipeline.clock import stamp
    from facetscore.pipeline.scores import notable_scores
    from facetscore.reporting.exports import write_scores
    from facetscore.reporting.rules import Rule

    rule = Rule.parse(where) if where else None
    start = stamp(since) if since else ""
    with deployment(stack, local) as target:
        if name:
            scores = _scores_of(target, name, source)
        elif rule:
            scores = notable_scores(target.store, rule.facet, range(1, 6), since=start)
        else:
            raise InputError("name a file or a conversation, or give --where")
        wanted = (score for score in scores if score.at >= start and (not rule or rule.matches(score)))
        write_scores(wanted, format, sys.stdout.buffer)


def _scores_of(target: Deployment, name: str, source: str | None) -> Iterator["StoredScore"]:
    from facetscore.pipeline.conversations import get_head
    from facetscore.pipeline.scores import conversation_scores
    from facetscore.pipeline.uploads import latest_upload, upload_heads

    store = target.store
    upload = latest_upload(store, name)
    unfinished = 0
    for head in upload_heads(store, upload) if upload else [get_head(store, target.key(name, source))]:
        unfinished += head.status in ("pending", "failed")
        yield from conversation_scores(store, head.key, head.version)
    if unfinished:
        typer.echo(f"{unfinished:,} conversations are not complete; see `facetscore status`", err=True)
