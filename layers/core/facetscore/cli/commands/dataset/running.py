"""`facetscore dataset run`, `improve` and `cycle`."""

from typing import TYPE_CHECKING, Annotated

import typer

from facetscore.cli import options
from facetscore.cli.dataset_inputs import Seed, Set, Stack, is_file, opened, print_lines, say, version_of
from facetscore.cli.deployment import Local
from facetscore.cli.options import AddFacets, Facets, Json, JudgeKind, JudgeModel, JudgeUrl
from facetscore.errors import InputError

if TYPE_CHECKING:
    from facetscore.bootstrap import Services
    from facetscore.datasets.model import Setup
    from facetscore.datasets.running import Runner
    from facetscore.datasets.shelf import Dataset

app = typer.Typer()

Assistants = Annotated[
    list[str],
    typer.Option(
        "--assistant",
        "-a",
        metavar="[NAME=]MODEL[@URL]",
        help="MODEL@URL for an OpenAI-compatible endpoint, ollama:MODEL for Ollama, or a model to run in "
        "this process. Its key is read from FACETSCORE_KEY_<NAME>. Repeatable.",
    ),
]
Repeats = Annotated[int, typer.Option(min=1, max=20, metavar="N", help="Replies to each item.")]
MaxTokens = Annotated[int, typer.Option(min=1, max=16_000, metavar="N", help="The longest reply.")]
Temperature = Annotated[float, typer.Option(min=0, max=2, help="The assistants' temperature.")]
Only = Annotated[str, typer.Option(metavar="ID,ID", help="Facets to ask, beside each item's own.")]
Timeout = Annotated[
    float, typer.Option(min=0.01, max=86_400, metavar="SECONDS", help="For one reply from a server.")
]
Concurrency = Annotated[int, typer.Option(min=1, max=64, metavar="N", help="Requests at once to a server.")]

_FACETS = "overall-quality,relevance"
_MAX_FACETS = 60


@app.command()
def run(
    given: Set,
    assistants: Assistants,
    repeats: Repeats = 2,
    max_tokens: MaxTokens = 512,
    temperature: Temperature = 0.7,
    only: Only = _FACETS,
    timeout: Timeout = 120,
    concurrency: Concurrency = 4,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask everything anew, as a new run.")] = False,
    as_json: Json = False,
    stack: Stack = None,
    local: Local = False,
    facets: Facets = None,
    add_facets: AddFacets = None,
    judge: JudgeKind = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Ask assistants a set, score their replies and rank them. The same command again resumes."""
    from facetscore.cli.dataset_tables import show_run
    from facetscore.datasets.cycling import answered

    setup = _setup(assistants, repeats, max_tokens, temperature, only)
    services = options.services(
        facets=facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    with opened(stack, local) as store:
        dataset, version = version_of(store, given, services.embedder)
        record = _runner(dataset, services, timeout, concurrency).run(version, setup, fresh=fresh)
    print_lines([record.model_dump(mode="json")]) if as_json else show_run(record)
    answered(record)


@app.command()
def improve(
    given: Set,
    timeout: Timeout = 120,
    concurrency: Concurrency = 4,
    as_json: Json = False,
    stack: Stack = None,
    local: Local = False,
    facets: Facets = None,
    add_facets: AddFacets = None,
    judge: JudgeKind = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Rewrite prompts that score low, or that did not tell the last run's assistants apart."""
    from facetscore.cli.dataset_tables import show_attempts
    from facetscore.datasets import improving

    services = options.services(
        facets=facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    with opened(stack, local) as store:
        dataset, version = version_of(store, given, services.embedder)
        last = dataset.last_run(version.number)
        if not last:
            say(f"{version} has not been run, so only its prompt scores are used")
        saved, attempts = improving.improve(_runner(dataset, services, timeout, concurrency), version, last)
    if as_json:
        print_lines(
            [{"version": saved and saved.model_dump(), "attempts": [a.model_dump() for a in attempts]}]
        )
    else:
        show_attempts(attempts)
    if not attempts:
        return say(f"{version} has no weak prompt, so nothing was rewritten")
    adopted = f"Adopted {sum(attempt.verdict == 'adopted' for attempt in attempts):,} of {len(attempts):,}"
    say(f"{adopted}; `facetscore dataset export {saved}` prints the new version" if saved else adopted)


@app.command()
def cycle(
    given: Annotated[
        str, typer.Argument(metavar="SET", help="A file, or a dataset. A new name is generated.")
    ],
    assistants: Assistants,
    cycles: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How many to run now.")] = 1,
    count: Annotated[
        int, typer.Option(min=1, max=50_000, metavar="N", help="Items for a new dataset.")
    ] = 100,
    seed: Seed = 0,
    repeats: Repeats = 2,
    max_tokens: MaxTokens = 512,
    temperature: Temperature = 0.7,
    only: Only = _FACETS,
    timeout: Timeout = 120,
    concurrency: Concurrency = 4,
    as_json: Json = False,
    stack: Stack = None,
    local: Local = False,
    facets: Facets = None,
    add_facets: AddFacets = None,
    judge: JudgeKind = None,
    judge_url: JudgeUrl = None,
    judge_model: JudgeModel = None,
) -> None:
    """Generate, clean, score, run, improve, and run afresh to see what was gained. It resumes."""
    from facetscore.cli.dataset_tables import show_report
    from facetscore.datasets import cycling
    from facetscore.datasets.report import report_on
    from facetscore.datasets.shelf import Dataset

    setup = _setup(assistants, repeats, max_tokens, temperature, only)
    services = options.services(
        facets=facets, add_facets=add_facets, judge=judge, judge_url=judge_url, judge_model=judge_model
    )
    with opened(stack, local) as store:
        if is_file(given):
            dataset, version = version_of(store, given, services.embedder, clean=True)
            if not cycling.descends(dataset, version):
                raise InputError(
                    f"{dataset.name} has moved on from {given}; name the dataset, or rename the file"
                )
        else:
            dataset = Dataset(store, given)
        runner = _runner(dataset, services, timeout, concurrency)
        cycling.begin(runner, count, seed)
        for _ in range(cycles):
            cycling.cycle(runner, setup)
        report = report_on(dataset)
    print_lines([report.model_dump(mode="json")]) if as_json else show_report(report)


def _setup(assistants: list[str], repeats: int, max_tokens: int, temperature: float, only: str) -> "Setup":
    from facetscore.datasets.assistants import parse
    from facetscore.datasets.model import Setup

    if not 0 < len(facets := options.ids(only)) <= _MAX_FACETS:
        raise InputError(f"--only takes from 1 to {_MAX_FACETS} facets")
    named = sorted(parse(assistants), key=lambda assistant: assistant.name)
    return Setup(
        assistants=tuple(named),
        repeats=repeats,
        max_tokens=max_tokens,
        temperature=temperature,
        facets=tuple(sorted(set(facets))),
    )


def _runner(dataset: "Dataset", services: "Services", timeout: float, concurrency: int) -> "Runner":
    from facetscore.cli.progress import tracked
    from facetscore.datasets.assistants import Limits
    from facetscore.datasets.running import Runner

    return Runner(dataset, services, Limits(timeout, concurrency), say, tracked)
