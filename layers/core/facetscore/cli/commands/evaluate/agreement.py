"""`facetscore eval agreement`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli import labels, options
from facetscore.cli.progress import tracked

app = typer.Typer()

_COLUMNS = (
    "metric",
    "items",
    "value",
    "interval",
    "length",
    "human",
    "usual",
    "f1",
    "span_f1",
    "calibration_error",
)


@app.command()
def agreement(
    paths: labels.Paths = None,
    part: labels.Part = "all",
    sample: labels.Sample = None,
    positives: labels.Positives = 0,
    only: labels.Only = "",
    aliases: labels.Map = None,
    replay: labels.Replay = None,
    usual: Annotated[
        bool, typer.Option("--usual", help="Also ask the usual way: rubric first, JSON back.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write summary, items and a report.")
    ] = None,
    minimums: Annotated[
        list[str] | None,
        typer.Option("--min", metavar="[SET:]LABEL[.FIGURE]=N", help="Exit with 3 below this."),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the --min results as JUnit.")
    ] = None,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    no_cache: options.NoCache = False,
) -> None:
    """Measure how well scores agree with labels. With no PATH, on our model-labelled golden set."""
    from facetscore.evaluation.agreement import gates
    from facetscore.evaluation.agreement.report import write_report
    from facetscore.evaluation.agreement.study import Study

    thresholds = [gates.Minimum.parse(text) for text in minimums or ()]
    services = options.services(facets=facets, add_facets=add_facets, no_cache=no_cache)
    study = Study(services, paths or [], labels.selection(part, sample, positives, only, aliases), replay)
    items = labels.collect(study)
    if usual:
        items = list(tracked(study.beside_the_usual_way(items), len(items), "labels, the usual way"))
    summary = study.summary(items)
    if as_json:
        print(summary.model_dump_json())
    else:
        columns = [name for name in _COLUMNS if any(getattr(row, name) is not None for row in summary.labels)]
        rows = [
            [f"{r.set}:{r.label}", *(getattr(r, c) for c in columns), f"{r.unscored:.0%}"]
            for r in summary.labels
        ]
        labels.print_table(["label", *columns, "unscored"], rows)
        if "value" not in columns:
            print(
                "no agreement can be measured: a facet needs labels that are not all alike", file=sys.stderr
            )
    if out:
        write_report(out, summary, items, study.sets)
    failures = {minimum: minimum.failure(summary.labels) for minimum in thresholds}
    if junit:
        junit.write_bytes(gates.junit(failures))
    if failed := [f"failed {minimum.text}: {why}" for minimum, why in failures.items() if why]:
        print("\n".join(failed), file=sys.stderr)
        raise typer.Exit(options.CHECK_FAILED)
