"""`facetscore eval evidence`."""

from pathlib import Path
from typing import Annotated

import typer

from facetscore.cli import labels, options

app = typer.Typer()


@app.command()
def evidence(
    pred: Annotated[Path, typer.Argument(help="Scores as JSONL, or any extractor's spans.")],
    gold: Annotated[
        Path | None, typer.Argument(help="Labelled spans.  [default: our health journal]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure how well quoted spans match labelled ones, by meaning."""
    from facetscore.evaluation.evidence.multilingual import MultilingualEmbedder
    from facetscore.evaluation.evidence.overlap import compare
    from facetscore.evaluation.evidence.spans import JOURNAL, read_spans

    overlap = compare(read_spans(pred), read_spans(gold or JOURNAL), MultilingualEmbedder())
    if as_json:
        return print(overlap.model_dump_json())
    rows = [[item.id, item.predicted, item.labelled, item.matched, item.iou] for item in overlap.items]
    labels.print_table(["item", "predicted", "labelled", "matched", "soft IoU"], rows)
    print()
    labels.print_table(["figure", "value"], list(overlap.model_dump(exclude={"items"}).items()))
