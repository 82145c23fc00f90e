"""What the `prompts` commands share."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facetscore.cli import labels
from facetscore.cli.deployment import deployment
from facetscore.errors import SetupError

if TYPE_CHECKING:
    from facetscore.prompts.desk import Desk
    from facetscore.prompts.model import Decision

Stack = Annotated[
    str | None,
    typer.Option(envvar="FACETSCORE_STACK", metavar="NAME", help="A stack's prompts, not this machine's."),
]
Role = Annotated[
    str, typer.Argument(metavar="ROLE", help="screen, grade, explain, summary, or a facet's id.")
]
Files = Annotated[
    list[Path] | None, typer.Argument(metavar="[FILE]...", help="Labelled JSONL or CSV, beside any reviews.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Seeds the sample.  [default: today's date]")]
Days = Annotated[int | None, typer.Option(metavar="N", help="How far back to sample.  [default: 7]")]
Pairs = Annotated[
    int | None, typer.Option(metavar="N", help="Items to compare on, 20 or more.  [default: 40]")
]
Candidates = Annotated[int | None, typer.Option(metavar="N", help="Candidates a round.  [default: 5]")]
Alpha = Annotated[
    float | None, typer.Option(metavar="P", help="A round's chance of a false promotion.  [default: 0.025]")
]

_SAY_EVERY = 5


@contextmanager
def open_desk(
    by: str,
    stack: str | None,
    local: bool,
    facets: Path | None = None,
    add_facets: Path | None = None,
    *,
    files: Sequence[Path] | None = None,
    part: labels.Part = "all",
    aliases: labels.Map = None,
    seed: int | None = None,
    judging: bool = False,
    **policy: Any,
) -> "Iterator[Desk]":
    from facetscore.cli.options import services
    from facetscore.pipeline.context import Pipeline
    from facetscore.prompts.cases import read_files
    from facetscore.prompts.desk import Desk
    from facetscore.prompts.policy import load_policy
    from facetscore.prompts.pools import latest_judge

    rules, local = load_policy(**policy), local or not stack
    with deployment(stack or "", local) as target:
        parts = services(facets=facets, add_facets=add_facets)
        desk = Desk(Pipeline(target.store, parts), rules, by, say=_Progress())
        if judging and not local and (model := latest_judge(target.store)) not in (None, parts.judge.model):
            raise SetupError(
                f"the stack's judge is {model} and this machine's is {parts.judge.model}, whose figures say "
                "nothing of it; set FACETSCORE_JUDGE, FACETSCORE_JUDGE_URL and FACETSCORE_JUDGE_MODEL"
            )
        if seed is not None:
            desk.seed = str(seed)
        if files:
            desk.files = read_files(files, desk.catalogue, part, labels.pairs(aliases, "--map"))
        yield desk


def print_decisions(decisions: "Sequence[Decision]") -> None:
    header = ["when", "role", "version", "against", "decision", "pairs", "gain", "p", "evidence", "why"]
    rows = []
    for made in decisions:
        found = made.comparison
        figures = [found.pairs, f"{found.gain:+.2f}", f"{found.p:.2g}"] if found else [None] * 3
        about = [made.at[:16].replace("T", " "), made.role, made.version, made.against, made.action]
        rows.append([*about, *figures, made.evidence, made.reason])
    labels.print_table(header, rows)


class _Progress:
    def __init__(self) -> None:
        self._said = time.monotonic()

    def __call__(self, progress: str) -> None:
        if time.monotonic() - self._said > _SAY_EVERY:
            print(progress, file=sys.stderr)
            self._said = time.monotonic()
