"""`facetscore bench`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli import labels, options

app = typer.Typer()


@app.command()
def bench(
    paths: labels.Paths = None,
    peer_python: Annotated[Path, typer.Option(help="A Python with deepeval and litellm.")] = Path(
        ".tools/peers/bin/python"
    ),
    rounds: Annotated[int, typer.Option(min=1, help="How often the contenders take turns.")] = 1,
    turns: Annotated[int, typer.Option(min=1, help="Turns a round, each asked 20 facets.")] = 10,
    concurrency: Annotated[
        list[int] | None,
        typer.Option(min=1, help="Requests in flight to try for the peers.  [default: 20, 80]"),
    ] = None,
    sample: labels.Sample = 60,
    positives: labels.Positives = 0,
    only: labels.Only = "",
    as_json: options.Json = False,
) -> None:
    """Race DeepEval's GEval and a one-token rival on one vLLM server. The last line is JSON."""
    from facetscore.bench.race import Race
    from facetscore.evaluation.agreement.study import Study

    study = Study(
        options.services(), paths or [], labels.selection("test", sample, positives, only, None), None
    )
    race = Race(study, peer_python, concurrency or (20, 80), lambda line: print(line, file=sys.stderr))
    result = race.run(rounds, turns)
    if not as_json:
        rows = [
            {**standing.model_dump(exclude={"agreement"}), **standing.agreement}
            for standing in result.standings
        ]
        labels.print_table(
            ["", *(row["contender"] for row in rows)],
            [[n, *(r.get(n) for r in rows)] for n in list(rows[0])[1:]],
        )
    print(result.model_dump_json())
