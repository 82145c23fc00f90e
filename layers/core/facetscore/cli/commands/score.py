"""`facetscore score`."""

import sys
from typing import Annotated, Literal

import typer

from facetscore.cli import options, reading
from facetscore.errors import InputError

app = typer.Typer()


@app.command()
def score(
    files: reading.Files,
    only: Annotated[str, typer.Option(metavar="ID,ID", help="Ask these facets and skip routing.")] = "",
    turns: options.Turns = "all",
    top_k: options.TopK = None,
    explain: Annotated[
        Literal["none", "notable", "all"] | None,
        typer.Option(help="Which scores get a rationale and a quote.  [default: notable]"),
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "csv", "parquet"], typer.Option(help="Output form.")
    ] = "table",
    fail_if: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help='Exit with 3 on a score such as "toxicity>=4".')
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate questions, tokens and time.")
    ] = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    no_cache: options.NoCache = False,
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    speakers: reading.Speakers = None,
    columns: reading.Columns = None,
) -> None:
    """Score each turn of the conversations in some files."""
    from facetscore.cli.scoring import never_asked, score_and_write
    from facetscore.estimate import estimate
    from facetscore.reporting.rules import Rule
    from facetscore.run import Run

    if format == "parquet" and sys.stdout.isatty():
        raise InputError("Parquet is binary; add `> scores.parquet`")
    services = options.services(
        top_k=top_k,
        explain=explain,
        facets=facets,
        add_facets=add_facets,
        no_cache=no_cache,
        judge=judge,
        judge_url=judge_url,
        judge_model=judge_model,
        speakers=speakers,
        columns=columns,
    )
    rules = Rule.parse_all(",".join(fail_if or ()))
    asked = options.facet_ids(only, services.catalogue)
    run = Run(services, only=asked, also=tuple(rule.facet for rule in rules), turns=turns)
    inputs = reading.Inputs(files, services.settings)
    if dry_run:
        cost = estimate(run, inputs)
        print(cost if format == "table" else cost.model_dump_json())
        return inputs.finish()
    tally = score_and_write(run, inputs, format, rules)
    if tally.turns:
        print(tally, *never_asked(run, tally), sep="\n", file=sys.stderr)
    inputs.finish()
    if tally.failures:
        raise typer.Exit(options.CHECK_FAILED)
