"""Uploads and conversations as lines for a person."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facetscore.pipeline.head import Summary
    from facetscore.pipeline.uploads import UploadStatus


def upload_lines(status: "UploadStatus") -> str:
    if status.catalogue:
        made = f"catalogue {status.catalogue}"
    else:
        made = f"conversations: {_counts(status.conversations) or ('none yet' if status.busy else 'none')}"
    hidden = status.problem_count - len(status.problems)
    notes = [*status.problems, *([f"and {hidden:,} more problems"] if hidden else [])]
    notes += [f"waiting: {status.waiting}"] if status.waiting else []
    return _lines(f"{status.status:<9} {status.key}  ({made})", notes)


def conversation_lines(summary: "Summary") -> str:
    counts = {name: getattr(summary, name) for name in ("scored", "notable", "unscored")}
    counts = {"turn" if summary.turns == 1 else "turns": summary.turns} | counts
    notes = [f"{count:,} unscored: {reason}" for reason, count in summary.reasons.items()]
    if summary.error:
        notes.insert(0, f"waiting: {summary.error}" if summary.status == "pending" else summary.error)
    about = f"from {summary.source}, version {summary.version}: {_counts(counts)}"
    return _lines(f"{summary.status:<9} {summary.key}  {summary.id}  ({about})", notes)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _lines(first: str, notes: list[str]) -> str:
    """Ids and file names are users' text, and must not steer the terminal."""
    lines = ("".join(c if c.isprintable() else repr(c)[1:-1] for c in line) for line in [first, *notes])
    return f"\n{'':10}".join(lines)
