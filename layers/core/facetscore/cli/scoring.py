"""Runs `facetscore score`: counts the work, shows progress, writes results and sums up."""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal

from facetscore.catalogue.builtin import builtin_rows
from facetscore.cli.progress import tracked
from facetscore.conversations.model import Conversation
from facetscore.reporting.exports import Format, write_scores
from facetscore.reporting.rules import Rule
from facetscore.run import Run, ScoredTurn

_NAMED = 5


class Tally:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.turns = self.scores = self.unscored = 0
        self.facets: set[str] = set()
        self.failures: Counter[Rule] = Counter()
        self.first_failure: dict[Rule, str] = {}
        self._start = time.monotonic()

    def counting(self, turns: Iterable[ScoredTurn]) -> Iterator[ScoredTurn]:
        for turn in turns:
            self.turns += 1
            self.scores += len(turn.scores)
            for score in turn.scores:
                self.facets.add(score.facet)
                self.unscored += score.status == "unscored"
                for rule in self.rules:
                    if rule.fails(score):
                        self.failures[rule] += 1
                        place = f"{score.conversation_id!r} turn {score.turn}, {score.score or 'unscored'}"
                        self.first_failure.setdefault(rule, place)
            yield turn

    def __str__(self) -> str:
        seconds = time.monotonic() - self._start
        unscored = f", {self.unscored} unscored," if self.unscored else ""
        lines = [f"{self.scores} scores{unscored} on {self.turns} turns in {seconds:.1f} s"]
        lines[0] += f" ({self.scores / seconds:.1f} a second)"
        lines += [
            f"failed {rule} on {n} turns, first {self.first_failure[rule]}"
            for rule, n in self.failures.items()
        ]
        return "\n".join(lines)


def never_asked(run: Run, tally: Tally) -> Iterator[str]:
    """Routing may pass over a facet that was just added, which looks as if it had been ignored."""
    if run.services.settings.add_facets and not run.only:
        missed = sorted(run.services.catalogue.by_id.keys() - builtin_rows().keys() - tally.facets)
        more = f" and {len(missed) - _NAMED:,} more" if len(missed) > _NAMED else ""
        if missed:
            yield (
                f"routing chose no turn for {', '.join(missed[:_NAMED])}{more}; to ask every turn, "
                f"use `--only {missed[0]}`, or `pinned` in a `priority` column"
            )


def score_and_write(
    run: Run, conversations: Iterable[Conversation], format: Format | Literal["table"], rules: Sequence[Rule]
) -> Tally:
    tally = Tally(rules)
    # Reading everything first shows bad input at once and gives a total; the disk keeps memory flat.
    with tempfile.TemporaryFile() as spool:
        lengths = []
        for conversation in conversations:
            lengths.append(len(conversation.turns) if run.turns == "all" else 1)
            spool.write(conversation.model_dump_json().encode() + b"\n")
        spool.seek(0)
        turns = tally.counting(
            tracked(run.score(map(Conversation.model_validate_json, spool)), sum(lengths), "turns")
        )
        if format == "table":
            _show(run, turns, lengths)
        else:
            write_scores((score for turn in turns for score in turn.scores), format, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    return tally


def _show(run: Run, turns: Iterator[ScoredTurn], lengths: Sequence[int]) -> None:
    """Each conversation's turns, then its summary."""
    from facetscore.cli.table import TurnTable
    from facetscore.pipeline.recap import Notes, retold

    services = run.services
    table = TurnTable(services.catalogue)
    for length in lengths:
        notes = Notes()
        for place, turn in enumerate(islice(turns, length)):
            table.show(turn, first=not place)
            for score in turn.scores:
                notes.add(score)
        if length > 1:
            recap = retold(notes.recap(), services.lineup.prompts.get("summary"), services.judge)
            print(f"Summary: {recap.text}\n", flush=True)
    next(turns, None)  # which ends the progress bar
