"""`facetscore dataset generate`, `clean` and `score`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from facetscore.cli import options
from facetscore.cli.dataset_inputs import Save, Seed, Set, Stack, items_of, keep, opened, print_lines, say
from facetscore.cli.deployment import Local
from facetscore.cli.options import AddFacets, Facets, Json, JudgeKind, JudgeModel, JudgeUrl
from facetscore.errors import InputError

app = typer.Typer()

_SHOWN = 10


@app.command()
def generate(
    count: Annotated[int, typer.Option(min=1, max=50_000, metavar="N", help="How many items.")] = 100,
    seed: Seed = 0,
    category: Annotated[
        str, typer.Option(metavar="NAME,NAME", help="Only these of the eight categories.")
    ] = "",
    aim: Annotated[str, typer.Option(metavar="ID,ID", help="Make items that test these facets.")] = "",
    from_scores: Annotated[
        str, typer.Option(metavar="RULES", help='Make items from stored turns, such as "relevance<=2".')
    ] = "",
    vary: Annotated[bool, typer.Option("--vary", help="Have the judge's model reword each prompt.")] = False,
    save: Save = None,
    stack: Stack = None,
    local: Local = False,
    facets: Facets = None,
    add_facets: AddFacets = None,
    judge: JudgeKind = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Print test items as JSON Lines, each with its category and the behaviour expected."""
    from facetscore import tabular
    from facetscore.cli.progress import tracked
    from facetscore.datasets import generating, mining, writing
    from facetscore.datasets.categories import categorised
    from facetscore.reporting.rules import Rule

    if sum(map(bool, (category, aim, from_scores))) > 1:
        raise InputError("give one of --category, --aim and --from-scores; `dataset clean` can join the sets")
    services = options.services(
        facets=facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    if from_scores:
        with opened(stack, local) as store:
            items = mining.from_scores(store, services.catalogue, Rule.parse_all(from_scores), count)
        items = categorised(items, services.embedder)
    elif options.ids(aim):
        items = writing.aimed(services, options.ids(aim), count, seed)
    else:
        items = generating.generate(count, seed, list(filter(None, map(tabular.key, category.split(",")))))
    if len(items) < count:
        say(f"Only {len(items):,} different items could be made")
    if vary:
        given, items = items, list(tracked(writing.varied(services, items), len(items), "prompts"))
        say(f"Reworded {sum(a != b for a, b in zip(given, items, strict=True)):,} of {len(items):,}")
    if save is not None:
        keep(items, save, stack, local, services.embedder)
    print_lines(item.row() for item in items)


@app.command()
def clean(
    sets: Annotated[list[str], typer.Argument(metavar="SET...", help="Files, `-`, or stored sets, to join.")],
    threshold: Annotated[
        float, typer.Option(min=0.5, max=1, help="The cosine that makes a duplicate.")
    ] = 0.92,
    dropped: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every dropped item here.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print counts and drops in place of the items.")
    ] = False,
    save: Save = None,
    stack: Stack = None,
    local: Local = False,
) -> None:
    """Normalise, drop duplicates and fill in categories. Prints what is left as JSON Lines."""
    from facetscore.datasets import cleaning
    from facetscore.datasets.items import identified

    if dropped and dropped.resolve() in {Path(given).resolve() for given in sets}:
        raise InputError(f"{dropped}: --dropped would overwrite one of the inputs")
    embedder = options.services().embedder
    items = identified(item for given in sets for item in items_of(given, stack, local))
    kept, drops = cleaning.clean(items, embedder, threshold)
    try:
        if dropped:
            dropped.write_text("".join(f"{drop.model_dump_json()}\n" for drop in drops), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{dropped}: {error.strerror}") from None
    reasons, flags = Counter(drop.reason for drop in drops), Counter(f for item in kept for f in item.flags)
    say(
        f"Kept {len(kept):,} of {len(items):,}"
        + "".join(f"; {n:,} {what}" for what, n in (reasons + flags).items())
    )
    for drop in drops[:_SHOWN]:
        say(f"  dropped {drop}")
    if len(drops) > _SHOWN and not (dropped or as_json):
        say("  --dropped FILE lists them all")
    keep(kept, save, stack, local, embedder)
    figures = {"read": len(items), "kept": len(kept), "flags": flags, "dropped": list(map(dict, drops))}
    print_lines([figures] if as_json else (item.row() for item in kept))


@app.command()
def score(
    given: Set,
    format: Annotated[Literal["table", "jsonl"], typer.Option(help="The table is weakest first.")] = "table",
    as_json: Json = False,
    stack: Stack = None,
    local: Local = False,
) -> None:
    """Score each prompt from 0 to 1, and show the parts. No judge is asked."""
    from facetscore.cli.dataset_tables import show_qualities
    from facetscore.datasets.model import WEAK
    from facetscore.datasets.quality import WEIGHTS, Grader, mean_quality

    items = items_of(given, stack, local)
    qualities = list(Grader(items, options.services().embedder).scores())
    mean, weak = mean_quality(qualities), sum(quality.score < WEAK for quality in qualities)
    rows = (item.row() | {"quality": dict(quality)} for item, quality in zip(items, qualities, strict=True))
    if as_json:
        print_lines([{"weights": WEIGHTS, "mean": dict(mean), "weak": weak, "items": list(rows)}])
    elif format == "jsonl":
        print_lines(rows)
    else:
        show_qualities(items, qualities)
    say(f"{len(items):,} prompts, mean {mean.score:.3f}, {weak:,} under {WEAK}")
