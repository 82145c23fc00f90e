"""Writes an evaluation: a summary, a line an item, and a page."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from jinja2 import Environment, PackageLoader
from pydantic import BaseModel

from facetscore.evaluation.agreement.items import Item
from facetscore.evaluation.agreement.summary import Figures
from facetscore.evaluation.labelled import LabelledSet
from facetscore.judging.local.judge import LocalJudge
from facetscore.judging.port import Judge

WORST = 5


class Summary(BaseModel):
    format: Literal[1] = 1
    versions: dict[str, str | None]
    part: str
    credits: dict[str, str]
    # Labels that name no facet.
    skipped: list[str]
    labels: list[Figures]


def versions(items: Sequence[Item], judge: Judge | None) -> dict[str, str | None]:
    """What the figures depend on. A server tells neither its model's revision nor its tokenizer."""
    first = max((item.score.versions for item in items), key=lambda v: v.calibration or "")
    known = {"judge": first.judge, "prompt": first.prompt, "calibration": first.calibration}
    if isinstance(judge, LocalJudge):
        tokenizer = b"".join(path.read_bytes() for path in judge.folder.glob("tokenizer.*"))
        known |= {"revision": judge.folder.name, "tokenizer_sha256": hashlib.sha256(tokenizer).hexdigest()}
    return known


def write_report(folder: Path, summary: Summary, items: Sequence[Item], sets: Sequence[LabelledSet]) -> None:
    texts = {(source.name, row.id): row.turns[row.index].content for source in sets for row in source.rows}
    misses: dict[tuple[str, str], list[Item]] = {}
    scored = [item for item in items if item.score.status == "scored"]
    for item in sorted(scored, key=lambda item: -abs(item.predicted - item.truth)):
        if len(worst := misses.setdefault((item.set, item.label), [])) < WORST:
            worst.append(item)
    pages = Environment(loader=PackageLoader("facetscore.evaluation", "data"), autoescape=True)
    page = pages.get_template("agreement.html").render(summary=summary, misses=misses, texts=texts)
    folder.mkdir(parents=True, exist_ok=True)
    lines = "".join(item.model_dump_json(exclude_none=True) + "\n" for item in items)
    for name, text in (
        ("summary.json", summary.model_dump_json(indent=1)),
        ("items.jsonl", lines),
        ("report.html", page),
    ):
        (folder / name).write_text(text, encoding="utf-8")
