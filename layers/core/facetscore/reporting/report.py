"""Works out what a report says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from facetscore.conversations.model import Conversation
from facetscore.errors import InputError
from facetscore.reporting.comparison import Comparison, compare
from facetscore.reporting.highlights import Highlight, Highlights
from facetscore.reporting.score_file import read_scores
from facetscore.reporting.tally import Key, Tally


@dataclass(frozen=True)
class Report:
    files: list[str]
    tally: Tally
    notable: int
    highlights: list[Highlight]
    comparison: Comparison | None


def make_report(
    files: Sequence[Path], conversations: Iterable[Conversation] = (), by: str | None = None
) -> Report:
    """Two files are compared with each other, unless `by` (`KEY` or `KEY=A,B`) names groups by metadata."""
    tally, highlights = Tally(), Highlights()
    for number, path in enumerate(files):
        score = None
        for score in read_scores(path):
            tally.add(score, number)
            highlights.add(score, number)
        if score is None:
            raise InputError(f"{path}: holds no scores")
    keys: dict[str, list[Key]] = defaultdict(list)
    for key in tally.conversations:
        keys[key[1]].append(key)
    top = highlights.top()
    metadata: dict[Key, dict[str, str]] = {}
    for conversation in conversations:
        # An id that is in two score files could be either's conversation.
        if len(matching := keys.get(conversation.id, [])) == 1:
            metadata[matching[0]] = conversation.metadata
            _show(conversation, top)
    names = [path.name for path in files]
    names = names if len(set(names)) == len(names) else [f"{n}: {path}" for n, path in enumerate(files, 1)]
    groups = _groups(metadata, by) if by else None
    if not by and len(files) == 2:
        groups = {name: {key for key in tally.conversations if key[0] == n} for n, name in enumerate(names)}
    return Report(names, tally, highlights.notable, top, compare(tally, groups) if groups else None)


def _show(conversation: Conversation, highlights: list[Highlight]) -> None:
    for highlight in highlights:
        if highlight.key[1] == conversation.id and highlight.index < len(conversation.turns):
            highlight.turn = conversation.turns[highlight.index]
            highlight.before = conversation.turns[highlight.index - 1] if highlight.index else None


def _groups(metadata: dict[Key, dict[str, str]], by: str) -> dict[str, set[Key]]:
    if not metadata:
        raise InputError("--compare needs --conversations: the files that were scored, with the same ids")
    name, _, chosen = (part.strip() for part in by.partition("="))
    groups: dict[str, set[Key]] = defaultdict(set)
    for key, labels in metadata.items():
        if name in labels:
            groups[labels[name]].add(key)
    if not groups:
        found = ", ".join(sorted({label for labels in metadata.values() for label in labels})) or "none"
        raise InputError(f"--compare: no conversation has the metadata {name!r} (found: {found})")
    values = [value.strip() for value in chosen.split(",")] if chosen else sorted(groups)
    if len(values) != 2 or len(groups.keys() & values) != 2:
        found = ", ".join(sorted(groups)[:20])
        raise InputError(f"--compare needs two values of {name}, as in {name}=A,B (found: {found})")
    return {value: groups[value] for value in values}
