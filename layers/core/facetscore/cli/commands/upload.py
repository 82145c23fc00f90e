"""`facetscore upload`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facetscore.cli.deployment import DEFAULT_STACK, Local, Stack, deployment, work_off
from facetscore.cli.statuses import upload_lines

if TYPE_CHECKING:
    from facetscore.pipeline.jobs import FileJob
    from facetscore.pipeline.store import Store

app = typer.Typer()


@app.command()
def upload(
    files: Annotated[list[Path], typer.Argument(exists=True, help="Files or folders.", metavar="FILE...")],
    source: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Files of one source share their ids.  [default: the key]"),
    ] = None,
    facets: Annotated[
        Literal["replace", "add"] | None,
        typer.Option(help="The file is a facet CSV, to use instead of ours or on top of ours."),
    ] = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Wait for the end; exit 1 if anything failed.")
    ] = False,
    stack: Stack = DEFAULT_STACK,
    local: Local = False,
) -> None:
    """Have files scored and stored, by a stack or with --local on this machine."""
    from facetscore.pipeline.upkeep import queue_file
    from facetscore.pipeline.uploading import destinations, put_file

    with deployment(stack, local) as target:
        jobs = []
        for key, path in destinations(files, source, facets).items():
            jobs.append(put_file(target.store, key, path))
            typer.echo(f"uploaded {key}", err=True)
        if target.local:
            target.local.resume()
            for job in jobs:
                queue_file(target.store, job)
            work_off(target.local)
        if (wait or local) and False in [_report(target.store, job) for job in jobs]:
            raise typer.Exit(1)


def _report(store: "Store", file: "FileJob") -> bool:
    from facetscore.pipeline.uploads import get_upload, upload_status

    shown, pause = None, 0.5
    while True:
        if found := get_upload(store, file):
            status = upload_status(store, found)
            if status != shown:
                typer.echo(upload_lines(shown := status), err=status.busy)
            if not status.busy:
                return status.status == "complete"
        time.sleep(pause := min(pause * 1.2, 30))
