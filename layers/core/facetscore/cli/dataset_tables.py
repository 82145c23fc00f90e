"""Datasets, runs and cycles as tables in the terminal."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from facetscore.datasets.items import Item
from facetscore.datasets.model import Attempt, Quality, RunRecord, Version
from facetscore.datasets.report import Report, figure, measure_rows, verdict

_PARTS = ("clarity", "specif.", "useful", "unambig.", "diverse", "fit", "novel")


def show_qualities(items: Sequence[Item], qualities: Sequence[Quality]) -> None:
    """Plain lines, as there may be thousands."""
    print("".join(f"{name:<9}" for name in ("score", *_PARTS, "lexical")) + "prompt")
    for item, quality in sorted(zip(items, qualities, strict=True), key=lambda pair: pair[1].score):
        values = (quality.score, *quality.parts.values(), quality.lexical_complexity)
        print("".join(f"{value:<9.2f}" for value in values) + _line(item.prompt, 70))


def show_versions(versions: Sequence[Version]) -> None:
    rows = [(v, v.parent or "", v.count, figure(v.quality.score), v.weak, v.created[:16]) for v in versions]
    _table(["Version", "Improves", "Items", "Prompt score", "Weak", "Saved (UTC)"], rows)


def show_run(run: RunRecord) -> None:
    if not (summary := run.summary):
        return
    print(
        f"Run {run.id} of {run.dataset}@{run.version}: {run.items:,} items × {run.setup.repeats}, "
        f"judged by {summary.judge}"
    )
    rows = [(rank, s.assistant, figure(s.merit)) for rank, s in enumerate(summary.ranking, 1)]
    _table(["Rank", "Assistant", "Merit (95% interval)"], rows)
    pairs = [(p.better, p.worse, figure(p.gap, "+.3f"), "yes" if p.clear else "no") for p in summary.pairs]
    _table(["Better", "Worse", "Gap (95% interval)", "Clear"], pairs)
    _table(["", *(standing.assistant for standing in summary.ranking)], measure_rows(summary))


def show_attempts(attempts: Sequence[Attempt]) -> None:
    for attempt in attempts:
        print(f"{attempt.verdict} ({attempt.reason}): {attempt.before:.3f} → {attempt.after:.3f}")
        print(f"  - {_line(attempt.original, 300)}\n  + {_line(attempt.rewrite, 300)}")


def show_report(report: Report) -> None:
    show_versions(report.versions)
    runs = [
        (r.id, r.version, r.purpose, r.items, "ended" if r.summary else "unfinished") for r in report.runs
    ]
    _table(["Run", "Version", "Purpose", "Items", "State"], runs)
    if report.ranked:
        show_run(report.ranked)
    cycles = [
        (
            s.cycle,
            s.version.number,
            figure(s.version.quality.score),
            figure(summary.separation),
            summary.flat,
            f"{s.adopted} of {s.tried}",
        )
        for s in report.snapshots
        if (summary := s.run.summary)
    ]
    _table(["Cycle", "Version", "Prompt score", "Separation", "Flat items", "Adopted"], cycles)
    for snapshot in report.snapshots:
        if snapshot.gain:
            print(f"Cycle {snapshot.cycle}: {verdict(snapshot.gain)}")


def _line(text: str, width: int) -> str:
    """With nothing that a terminal would obey."""
    text = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_line(str(cell), 200)) for cell in row))
    if table.row_count:
        Console().print(table)
