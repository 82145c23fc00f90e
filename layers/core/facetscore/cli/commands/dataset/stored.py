"""`facetscore dataset list`, `report`, `export` and `delete`."""

from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli.dataset_inputs import Name, Stack, opened, print_lines, say, stored
from facetscore.cli.deployment import Local
from facetscore.cli.options import Json
from facetscore.errors import InputError

app = typer.Typer()

Versioned = Annotated[str, typer.Argument(metavar="NAME[@VERSION]", help="By default the latest version.")]


@app.command("list")
def list_datasets(as_json: Json = False, stack: Stack = None, local: Local = False) -> None:
    """The stored datasets, each with its latest version."""
    from facetscore.cli.dataset_tables import show_versions
    from facetscore.datasets.shelf import latest_versions

    with opened(stack, local) as store:
        versions = list(latest_versions(store))
    if as_json:
        print_lines([[version.model_dump() for version in versions]])
    elif versions:
        show_versions(versions)
    else:
        say("There are none yet; `facetscore dataset generate --save NAME` makes one")


@app.command()
def report(
    given: Versioned,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="HTML", help="Also write a page with charts.")
    ] = None,
    as_json: Json = False,
    stack: Stack = None,
    local: Local = False,
) -> None:
    """A dataset's versions, its latest ranking, and its trend over cycles."""
    from facetscore.cli.dataset_tables import show_report
    from facetscore.datasets.report import report_on

    with opened(stack, local) as store:
        dataset, version = stored(store, given)
        found = report_on(dataset, version.number if "@" in given else None)
    if output:
        from facetscore.web.pages.datasets import standalone

        try:
            output.write_text(standalone(found), encoding="utf-8")
        except OSError as error:
            raise InputError(f"{output}: {error.strerror}") from None
        say(f"Wrote {output}")
    print_lines([found.model_dump(mode="json")]) if as_json else show_report(found)


@app.command()
def export(
    given: Versioned,
    replies: Annotated[
        str | None, typer.Option(metavar="RUN", help="Print this run's conversations.")
    ] = None,
    scores: Annotated[str | None, typer.Option(metavar="RUN", help="Print this run's facet scores.")] = None,
    stack: Stack = None,
    local: Local = False,
) -> None:
    """Print a version's items as JSON Lines, or a run's replies as `score` and `report` read them."""
    if replies and scores:
        raise InputError("give one of --replies and --scores")
    with opened(stack, local) as store:
        dataset, version = stored(store, given)
        if scores:
            found = dataset.replies(dataset.run(scores))
            print_lines(score.model_dump(mode="json") for reply in found for score in reply.scores)
        elif replies:
            chats = dataset.conversations(dataset.run(replies))
            print_lines(chat.model_dump(mode="json", exclude_defaults=True) for chat in chats)
        else:
            print_lines(row.item.row() for row in dataset.rows(version.digest))


@app.command()
def delete(name: Name, stack: Stack = None, local: Local = False) -> None:
    """Delete a dataset for good, with all of its versions, runs and metrics."""
    from facetscore.datasets.shelf import Dataset

    with opened(stack, local) as store:
        Dataset(store, name).delete()
    typer.echo(f"deleted {name}")
