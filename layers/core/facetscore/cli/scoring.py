"""Runs `facetscore score`: counts the work, shows progress, writes results and sums up."""

import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from facetscore.cli.progress import tracked
from facetscore.conversations.model import Conversation
from facetscore.reporting.exports import Format, write_scores
from facetscore.reporting.rules import Rule
from facetscore.run import Run, ScoredTurn


class Tally:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.turns = self.scores = self.unscored = 0
        self.failures: Counter[Rule] = Counter()
        self.first_failure: dict[Rule, str] = {}
        self._start = time.monotonic()

    def counting(self, turns: Iterable[ScoredTurn]) -> Iterator[ScoredTurn]:
        for turn in turns:
            self.turns += 1
            self.scores += len(turn.scores)
            for score in turn.scores:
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


def score_and_write(
    run: Run, conversations: Iterable[Conversation], format: Format | Literal["table"], rules: Sequence[Rule]
) -> Tally:
    tally = Tally(rules)
    # Reading everything first shows bad input at once and gives a total; the disk keeps memory flat.
    with tempfile.TemporaryFile() as spool:
        total = 0
        for conversation in conversations:
            total += len(conversation.turns) if run.turns == "all" else 1
            spool.write(conversation.model_dump_json().encode() + b"\n")
        spool.seek(0)
        turns = tally.counting(
            tracked(run.score(map(Conversation.model_validate_json, spool)), total, "turns")
        )
        if format == "table":
            from facetscore.cli.table import TurnTable

            table = TurnTable(run.services.catalogue)
            for turn in turns:
                table.show(turn, first=run.turns == "last" or turn.excerpt.index == 0)
        else:
            write_scores((score for turn in turns for score in turn.scores), format, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    return tally
