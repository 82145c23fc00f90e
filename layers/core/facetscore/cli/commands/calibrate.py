"""`facetscore calibrate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli import labels, options
from facetscore.errors import InputError

app = typer.Typer()


@app.command()
def calibrate(
    paths: labels.Paths = None,
    part: labels.Part = "all",
    sample: labels.Sample = None,
    positives: labels.Positives = 0,
    only: labels.Only = "",
    aliases: labels.Map = None,
    replay: labels.Replay = None,
    base_rate: Annotated[
        list[str] | None,
        typer.Option(metavar="FACET=SHARE", help="How often a facet occurs in your traffic."),
    ] = None,
    apply: Annotated[
        Path | None,
        typer.Option(metavar="SCORES", help="Print these JSONL scores recalibrated, with no judge."),
    ] = None,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
) -> None:
    """Fit the map from the judge's readings to levels on labelled files, and use it from now on."""
    from facetscore.evaluation import calibrating
    from facetscore.evaluation.agreement.study import Study
    from facetscore.reporting.exports import write_scores
    from facetscore.scoring.calibration_files import save_calibration

    if bool(apply) == bool(paths or base_rate):
        raise InputError(
            "give labelled files or --base-rate to fit a calibration, or --apply alone to use one"
        )
    services = options.services(facets=facets, add_facets=add_facets)
    if apply:
        return write_scores(calibrating.applied(services, apply), "jsonl", sys.stdout.buffer)
    rates = calibrating.base_rates(labels.pairs(base_rate, "--base-rate"))
    current = result = services.calibration(services.judge.model)
    decisions: list[calibrating.Decision] = []
    if paths:
        study = Study(services, paths, labels.selection(part, sample, positives, only, aliases), replay)
        result, decisions = calibrating.calibrate(
            current, labels.collect(study), services.catalogue, study.credits
        )
    result = result.with_base_rates(rates, services.catalogue)
    result = services.lineup.filed(result, current, services.written_catalogue)
    saved = save_calibration(services.settings, result) if result.version != current.version else None
    if as_json:
        curves = [decision.model_dump() for decision in decisions]
        print(json.dumps({"version": result.version, "file": saved and str(saved), "curves": curves}))
    elif decisions:
        rows = [[d.curve, d.items, d.before, d.after, d.outcome] for d in decisions]
        labels.print_table(["curve", "items", "held-out loss before", "after", "outcome"], rows)
    if not saved and any(decision.before is None for decision in decisions):
        print(
            f"a facet needs {calibrating.FEWEST_ITEMS} labels that are not all alike, from several "
            f"conversations, and {calibrating.FEWEST_OF_A_CLASS} of each if they are yes or no; "
            "to review more of one facet, name it on the Explore page of `facetscore serve`",
            file=sys.stderr,
        )
    kept = "nothing won, so the calibration stays as it was"
    print(f"now using {saved}; restart any running `serve`" if saved else kept, file=sys.stderr)
