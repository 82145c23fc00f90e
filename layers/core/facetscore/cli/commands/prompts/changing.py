"""The commands that add prompts, and change which are active."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facetscore.cli import labels, options
from facetscore.cli import prompts as shared
from facetscore.cli.deployment import DEFAULT_STACK, Local, Stack, deployment

if TYPE_CHECKING:
    from facetscore.prompts.desk import Desk
    from facetscore.prompts.model import Decision

app = typer.Typer()


@app.command()
def add(
    role: shared.Role,
    text: Annotated[str, typer.Argument(help="The prompt. For a facet, its yes/no question.")],
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Register your own wording as a candidate, and print its version."""
    from facetscore.prompts.roles import candidate, parse_role

    with shared.open_desk("add", stack, local, facets, add_facets) as desk:
        version = candidate(parse_role(role, desk.catalogue), text, "a person", desk.lineup, desk.catalogue)
        print(desk.registry.add(version).id)
    print(f"`facetscore prompts promote {version.id}` puts it to the gate", file=sys.stderr)


@app.command()
def optimize(
    role: shared.Role,
    files: shared.Files = None,
    part: labels.Part = "all",
    aliases: labels.Map = None,
    pairs: shared.Pairs = None,
    candidates: shared.Candidates = None,
    alpha: shared.Alpha = None,
    days: shared.Days = None,
    seed: shared.Seed = None,
    promote: Annotated[bool, typer.Option(help="Promote a winner, or leave that to a person.")] = True,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Have a model propose prompts, compare them with the active one, and promote a winner."""
    from facetscore.prompts import promotion
    from facetscore.prompts.roles import parse_role

    data: dict[str, Any] = {"files": files, "part": part, "aliases": aliases, "seed": seed}
    data |= {"pairs": pairs, "candidates": candidates, "alpha": alpha, "days": days, "judging": True}
    with shared.open_desk("optimize", stack, local, facets, add_facets, **data) as desk:
        _print(desk, promotion.optimize(desk, parse_role(role, desk.catalogue), promote=promote), as_json)


@app.command()
def promote(
    version: Annotated[str, typer.Argument(help="From `prompts add` or `prompts list`.")],
    files: shared.Files = None,
    part: labels.Part = "all",
    aliases: labels.Map = None,
    pairs: shared.Pairs = None,
    days: shared.Days = None,
    seed: shared.Seed = None,
    force: Annotated[bool, typer.Option("--force", help="Skip the gate. That is recorded.")] = False,
    as_json: options.Json = False,
    facets: options.Facets = None,
    add_facets: options.AddFacets = None,
    stack: shared.Stack = None,
    local: Local = False,
) -> None:
    """Make a version active if it passes the gate. Exits with 3 if it does not."""
    from facetscore.prompts import promotion

    data: dict[str, Any] = {"files": files, "part": part, "aliases": aliases, "seed": seed}
    data |= {"pairs": pairs, "days": days, "judging": not force}
    with shared.open_desk("promote", stack, local, facets, add_facets, **data) as desk:
        decision = (promotion.force if force else promotion.promote)(desk, desk.registry.version(version))
        _print(desk, [decision], as_json)
    if decision.action == "refused":
        raise typer.Exit(options.CHECK_FAILED)


@app.command()
def rollback(
    role: shared.Role, as_json: options.Json = False, stack: shared.Stack = None, local: Local = False
) -> None:
    """Return a role to the prompt that was active before."""
    from facetscore.prompts import promotion
    from facetscore.prompts.roles import parse_role

    with shared.open_desk("rollback", stack, local) as desk:
        decision = promotion.roll_back(desk, parse_role(role, desk.catalogue, desk.live.lines))
        _print(desk, [decision], as_json)
    if decision.action == "refused":
        raise typer.Exit(options.CHECK_FAILED)


@app.command()
def pull(stack: Stack = DEFAULT_STACK) -> None:
    """Make a stack's active prompts this machine's, so that `facetscore score` scores as it does."""
    from facetscore.prompts import promotion
    from facetscore.storage.lineups import Lineups

    with deployment(stack, local=False) as source:
        lineup = Lineups(source.store.records).current()
    with shared.open_desk("pull", None, local=True) as desk:
        if decisions := promotion.copy(desk, lineup, f"the stack {stack}"):
            shared.print_decisions(decisions)
    print(f"this machine has the active prompts of {stack}", file=sys.stderr)


def _print(desk: "Desk", decisions: "list[Decision]", as_json: bool) -> None:
    from facetscore.storage.sqlite import SqliteRecords

    texts = {made.version: desk.registry.version(made.version).text for made in decisions}
    role = decisions[0].role
    active = desk.registry.live().active(role)
    if as_json:
        found = [made.model_dump() | {"text": texts[made.version]} for made in decisions]
        print(json.dumps({"role": role, "active": active, "decisions": found}))
    else:
        shared.print_decisions(decisions)
        print("", *(f"{version}  {text}" for version, text in texts.items()), sep="\n")
    place = "on this machine" if isinstance(desk.pipeline.store.records, SqliteRecords) else "in the stack"
    print(f"the active {role} prompt {place} is {active}", file=sys.stderr)
