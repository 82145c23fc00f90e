"""Scored turns, laid out for a person."""

import re

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from facetscore.catalogue.model import Catalogue
from facetscore.run import ScoredTurn
from facetscore.scoring.explanations import by_interest
from facetscore.scoring.model import Score

_SHOWN_CHARACTERS = 400
_SHOWN_FACETS = 8
# Control characters in a turn could move the cursor or rewrite the screen.
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


class TurnTable:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._console = Console(highlight=False)

    def show(self, turn: ScoredTurn, *, first: bool) -> None:
        excerpt, scores = turn
        if first:
            self._console.rule(Text(_plain(excerpt.conversation_id), "bold"), align="left", style="dim")
        self._console.print(
            Text.assemble((f"{excerpt.index} {excerpt.turn.role}: ", "bold"), _plain(excerpt.turn.content))
        )
        ranked = sorted(scores, key=lambda score: (not score.notable, by_interest(score)))
        shown = [
            score
            for rank, score in enumerate(ranked)
            if score.routed_by == "requested" or score.rationale or (score.notable and rank < _SHOWN_FACETS)
        ]
        if shown:
            self._console.print(Padding(self._rows(shown), (0, 0, 0, 2), expand=False))
        self._console.print(Text(f"  {self._footer(ranked, shown)}\n", "dim"))

    def _rows(self, scores: list[Score]) -> Table:
        table = Table.grid(padding=(0, 2))
        table.add_column(min_width=18, no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, style="dim")
        table.add_column(overflow="fold")
        for score in scores:
            if score.score is None:
                table.add_row(Text(score.facet), "unscored", "", Text(score.reason or ""))
                continue
            bar = Text.assemble(("█" * score.score, self._colour(score)), ("░" * (5 - score.score), "dim"))
            words = Text(_plain(score.anchor or ""))
            if score.evidence:
                denied = " (denied)" if score.evidence.polarity == "absent" else ""
                words.append(f"\n“{_plain(score.evidence.text)}”{denied}", "italic")
            if score.rationale:
                words.append(f"\n{_plain(score.rationale)}", "dim")
            table.add_row(
                Text(score.facet), bar.append(f" {score.score}"), f"conf {score.confidence:.2f}", words
            )
        return table

    def _colour(self, score: Score) -> str:
        facet = self._catalogue[score.facet]
        if not score.notable or facet.direction == "neutral":
            return "cyan"
        return "green" if facet.kind == "presence" and facet.direction == "good" else "red"

    def _footer(self, scores: list[Score], shown: list[Score]) -> str:
        rest = [score for score in scores if score not in shown]
        parts = [f"{len(scores)} facets asked" + ("" if shown else ", none notable")]
        if more := [f"{score.facet} {score.score}" for score in rest if score.notable]:
            parts.append(f"also {', '.join(more)}")
        faint = [s.facet for s in rest if s.score == 2 and self._catalogue[s.facet].kind == "presence"]
        if faint:
            parts.append(
                f"faint: {', '.join(faint[:5])}" + (f" and {len(faint) - 5} more" * (len(faint) > 5))
            )
        if unscored := sum(score.status == "unscored" for score in scores):
            parts.append(f"{unscored} unscored")
        return "; ".join(parts)


def _plain(text: str) -> str:
    text = _CONTROLS.sub(" ", text).strip()
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
