"""`facetscore eval routing`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from facetscore.cli import options

if TYPE_CHECKING:
    from facetscore.bootstrap import Services

app = typer.Typer()


@app.command()
def routing(
    sets: Annotated[
        list[Path] | None, typer.Argument(metavar="[LABELLED]...", help="Labelled turns.")
    ] = None,
    queries: Annotated[
        Literal["frozen", "development"], typer.Option(help="Which topical queries.")
    ] = "frozen",
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if the queries miss a target.")] = False,
    part: Annotated[Literal["fit", "test", "all"], typer.Option(help="Which half of the rows.")] = "test",
    sample: Annotated[
        int | None,
        typer.Option(min=1, help="Positives a label.  [default: 60; 6 in a set of over 10 labels]"),
    ] = None,
    only: Annotated[str, typer.Option(metavar="ID,ID", help="Measure only these labels.")] = "",
    top_k: options.TopK = None,
    no_pins: options.NoPins = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
    json_: options.Json = False,
) -> None:
    """Measure routing, a line a case.

    With labelled turns: how often the labelled facet is asked, and how often gates open on plain turns.
    Without: how high our topical queries rank their facets, which needs no judge.
    """
    from facetscore.cli.progress import tracked
    from facetscore.evaluation import routing_recall as recall
    from facetscore.evaluation.labelled import read_labelled
    from facetscore.evaluation.routing_turns import route_turns

    services = options.services(
        top_k=top_k,
        facets=facets,
        add_facets=add_facets,
        judge=judge,
        judge_url=judge_url,
        judge_model=judge_model,
    )
    if not sets:
        return _queries(services, queries, check=check, as_json=json_)
    if check:
        raise typer.BadParameter("--check is for the topical queries; leave out the labelled files")
    half = None if part == "all" else part
    measured = [services.catalogue[facet].id for facet in options.ids(only)] or services.catalogue.by_id
    probes = [
        probe for path in sets for probe in recall.positives(read_labelled(path), measured, half, sample)
    ]
    probes += recall.plain_turns(half)
    routed = route_turns(services, (probe.excerpt for probe in probes), pins=not no_pins)
    cases = [
        recall.Case.of(*pair) for pair in zip(probes, tracked(routed, len(probes), "turns"), strict=True)
    ]
    figures = recall.recall_figures(cases)
    if json_:
        print(json.dumps(figures | {"cases": [case.model_dump() for case in cases]}))
    else:
        print(*cases, "", *_summary(figures), sep="\n")


def _queries(
    services: "Services", name: Literal["frozen", "development"], *, check: bool, as_json: bool
) -> None:
    from facetscore.evaluation.routing_queries import TARGETS, query_figures, rank_queries

    cases = rank_queries(services.router, name)
    figures = query_figures(cases)
    if as_json:
        print(json.dumps(figures | {"cases": [case.model_dump() for case in cases]}))
    else:
        print(*cases, "", f"{len(cases)} {name} queries: {_listed(figures)}", sep="\n")
    if check and (missed := {figure: least for figure, least in TARGETS.items() if figures[figure] < least}):
        print(f"below target: {_listed(missed)}", file=sys.stderr)
        raise typer.Exit(1)


def _summary(figures: dict[str, Any]) -> list[str]:
    lines = [
        f"{name}: recall {own['recall']:.3f} on {own['cases']} cases, "
        f"{own['questions']:.1f} questions a turn ({_listed(own['facets'])})"
        for name, own in figures["sets"].items()
    ]
    opened = _listed(figures["neutral_open_rate"]) or "none"
    lines.append(f"gates open on {figures['neutral_turns']} plain turns: {opened}")
    return [*lines, f"most pins on a turn: {figures['most_pins']}"]


def _listed(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
