"""`facetscore facets`: the catalogue."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from facetscore.cli import options
from facetscore.errors import InputError

if TYPE_CHECKING:
    from facetscore.bootstrap import Services
    from facetscore.catalogue.builtin import Row

app = typer.Typer(name="facets", help="List, check and index the catalogue.", no_args_is_help=True)

Csv = Annotated[Path | None, typer.Argument(metavar="[CSV]", help="The same as --facets.")]


@app.command("list")
def list_facets(
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    category: Annotated[str | None, typer.Option(metavar="NAME", help="Only this category.")] = None,
    format: Annotated[
        Literal["table", "jsonl", "csv"], typer.Option(help="csv can be loaded again.")
    ] = "table",
) -> None:
    """List the facets."""
    from facetscore.catalogue.builtin import to_facet
    from facetscore.catalogue.writing import write_rows
    from facetscore.tabular import key

    every = _rows(options.services(facets=facets, add_facets=add_facets))
    rows = [row for row in every if category is None or row["category"] == key(category)]
    if not rows:
        raise InputError(f"no such category; choose from {', '.join(sorted({r['category'] for r in every}))}")
    if format == "csv":
        write_rows(rows, sys.stdout)
        return
    line = "{id:32} {category:21} {speaker:10} {direction:10} {priority:9} {name}"
    if format == "table":
        print(line.format_map({column: column.upper() for column in ("priority", *rows[0])}))
    for facet in map(to_facet, rows):
        fields = facet.model_dump() | {"version": facet.version}
        print(
            json.dumps(fields)
            if format == "jsonl"
            else line.format_map(fields | {"priority": facet.priority or "-"})
        )


@app.command()
def show(
    facet_id: Annotated[str, typer.Argument(metavar="ID")],
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
) -> None:
    """Show one facet with its question and rubric."""
    from facetscore.catalogue.names import slug

    facet = options.services(facets=facets, add_facets=add_facets).catalogue[slug(facet_id)]
    fields = facet.model_dump(exclude={"anchors", "examples"}, exclude_none=True) | {"version": facet.version}
    levels = [(f"level {level}", anchor) for level, anchor in enumerate(facet.anchors, 1)]
    for heading, text in [*fields.items(), *levels, *(("example", text) for text in facet.examples)]:
        print(f"{heading:11} {text}")


@app.command()
def check(
    csv: Csv = None,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    json_: options.Json = False,
    ask_judge: Annotated[
        bool, typer.Option("--ask-judge", help="Have the judge look for reversed scales among your facets.")
    ] = False,
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
) -> None:
    """Report near-duplicates, missing or unordered anchors, and facets that text cannot show."""
    from facetscore.catalogue import checks
    from facetscore.cli.rubrics import RubricJudge

    services = options.services(
        facets=csv or facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    rows = _rows(services)
    findings = checks.check(rows, services.embedder)
    if ask_judge:
        findings += checks.reversed_rubrics(_own(rows), RubricJudge(services).choose)
    elif any(row.get("anchor_1") for row in _own(rows)):
        print("Wording alone misses most reversed scales; --ask-judge looks for them.", file=sys.stderr)
    if json_:
        print(json.dumps({"facets": len(rows), "findings": [finding._asdict() for finding in findings]}))
    else:
        for finding in findings:
            print(": ".join(finding))
    print(f"{len(rows):,} facets checked, problems found: {len(findings):,}", file=sys.stderr)
    raise typer.Exit(bool(findings))


@app.command()
def build(
    csv: Csv = None,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    enrich: Annotated[
        bool, typer.Option("--enrich", help="Index nothing: print a CSV with the judge's drafts in the gaps.")
    ] = False,
    judge: options.JudgeKind = None,
    judge_url: options.JudgeUrl = None,
    judge_model: options.JudgeModel = None,
) -> None:
    """Index the catalogue now instead of on first use, or have the judge draft definitions and anchors."""
    services = options.services(
        facets=csv or facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    if enrich:
        _enrich(services)
    else:
        index = services.router.index
        print(f"version {index.version}: {len(index.ids):,} facets indexed in {services.index_uri}")


def _rows(services: "Services") -> list["Row"]:
    from facetscore.catalogue.loading import load_rows

    settings = services.settings
    return list(load_rows(settings.facets, settings.add_facets, lambda: services.facet_vectors).values())


def _own(rows: list["Row"]) -> list["Row"]:
    from facetscore.catalogue.builtin import builtin_rows

    return [row for row in rows if row is not builtin_rows().get(row["id"])]


def _enrich(services: "Services") -> None:
    from facetscore.catalogue.enriching import enrich
    from facetscore.catalogue.writing import write_rows
    from facetscore.cli.progress import tracked
    from facetscore.cli.rubrics import RubricJudge

    if not (rows := _own(_rows(services))):
        raise InputError("--enrich drafts your own facets; give a CSV of them")
    judge = RubricJudge(services)
    write_rows(tracked(enrich(rows, judge.write, judge.choose), len(rows), "facets"), sys.stdout)
    print("Review the drafts and any blank anchors, then run `facetscore facets check`.", file=sys.stderr)
