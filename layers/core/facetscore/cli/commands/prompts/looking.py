"""The commands that audit, and that show what is known."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facetscore.cli import labels, options
from facetscore.cli import prompts as shared
from facetscore.cli.deployment import Local

if TYPE_CHECKING:
    from facetscore.prompts.model import Evaluation
    from facetscore.prompts.report import Entry

app = typer.Typer()


@app.command()
def evaluate(
    files: shared.Files = None,
    part: labels.Part = "all",
    aliases: labels.Map = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Turns to audit.  [default: 20]")] = None,
    days: shared.Days = None,
    pairs: shared.Pairs = None,
    seed: shared.Seed = None,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Audit a sample of recent scores and summaries, and roll back a prompt that does harm."""
    from facetscore.errors import InputError
    from facetscore.prompts import evaluating

    data: dict[str, Any] = {"files": files, "part": part, "aliases": aliases, "seed": seed}
    data |= {"sample": sample, "days": days, "pairs": pairs, "judging": True}
    with shared.open_desk("evaluate", stack, local, facets, add_facets, **data) as desk:
        found = evaluating.evaluate(desk)
    if not (found.turns or found.labelled or found.decisions):
        raise InputError(
            f"nothing was stored in the last {desk.policy.days} days; score some conversations with "
            "`facetscore upload` or `serve`, raise --days, or give a labelled file"
        )
    if as_json:
        return print(found.model_dump_json())
    print(_about(found), end="\n\n")
    header = ["role", "version", "dimension", "mean", "count", "evidence"]
    labels.print_table(header, ([getattr(figure, name) for name in header] for figure in found.figures))
    if found.faults:
        print()
        rows = ([f.key, f.turn, f.role, f.dimension, f"{f.mark:.1f}"] for f in found.faults)
        labels.print_table(["lowest marks", "turn", "role", "dimension", "mark"], rows)
    if found.decisions:
        print()
        shared.print_decisions(found.decisions)


@app.command("list")
def list_versions(
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Show each role's versions, with their parents and states."""
    from facetscore.prompts.report import lineage

    with shared.open_desk("list", stack, local, facets, add_facets) as desk:
        entries = lineage(desk.registry, desk.catalogue, desk.registry.decisions())
    if as_json:
        return print(json.dumps([entry.model_dump(exclude={"difference"}) for entry in entries]))
    _print_versions(entries)


@app.command()
def report(
    role: Annotated[str | None, typer.Option("--role", metavar="ROLE", help="Only this one.")] = None,
    days: Annotated[int, typer.Option(min=1, max=3650, metavar="N", help="How far back.")] = 90,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Show trends by role, version and dimension, and each decision. `serve` has it at /ui/prompts."""
    from facetscore.pipeline.clock import now
    from facetscore.prompts.report import report
    from facetscore.prompts.roles import parse_role

    with shared.open_desk("report", stack, local, facets, add_facets) as desk:
        role = role and parse_role(role, desk.catalogue, desk.live.lines)
        found = report(desk.registry, desk.catalogue, now(days=-days), role or None)
    if as_json:
        return print(found.model_dump_json())
    _print_versions(found.versions)
    if found.trends:
        print()
        rows = (
            [t.role, t.dimension, p.at[:10], p.version + " (new)" * p.changed, p.mean, p.count, p.evidence]
            for t in found.trends
            for p in t.points
        )
        labels.print_table(["role", "dimension", "day", "version", "mean", "count", "evidence"], rows)
    if found.decisions:
        print()
        shared.print_decisions(found.decisions)
    if not found.latest:
        print("no audits yet; `facetscore prompts evaluate` makes one", file=sys.stderr)


@app.command()
def simulate(
    rounds: Annotated[int, typer.Option(min=1, max=100_000, metavar="N")] = 1000,
    pairs: shared.Pairs = None,
    candidates: shared.Candidates = None,
    alpha: shared.Alpha = None,
    gain: Annotated[float, typer.Option(min=0, max=4, help="Of the one better candidate.")] = 0.6,
    deviation: Annotated[float, typer.Option(min=0.01, max=4, help="Of the paired differences.")] = 1,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    as_json: options.Json = False,
) -> None:
    """Put made-up marks through the gate, to see how often it errs and to size your samples."""
    from facetscore.prompts.policy import load_policy
    from facetscore.prompts.simulation import simulate

    policy = load_policy(pairs=pairs, candidates=candidates, alpha=alpha)
    found = simulate(policy, rounds, seed, gain, deviation)
    if as_json:
        return print(found.model_dump_json())
    rows = ([name, getattr(found, name), plain] for name, plain in found.margin_only)
    labels.print_table([f"share of {rounds:,} rounds", "the gate", "margin only"], rows)


def _about(found: "Evaluation") -> str:
    auditor = "the judge itself (a self-audit, which promotes nothing)" if found.self_audit else found.auditor
    counts = f"{found.turns} turns, {found.summaries} summaries and {found.labelled} labelled rows"
    unread = f"; {found.unread} audits could not be read in full" if found.unread else ""
    return f"{counts}, seed {found.seed}; audited by {auditor}{unread}"


def _print_versions(entries: "list[Entry]") -> None:
    rows = ([e.role, e.version, e.state + " (lapsed)" * e.lapsed, e.parent, e.text or None] for e in entries)
    labels.print_table(["role", "version", "state", "parent", "text"], rows)
