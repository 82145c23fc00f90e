"""`make examples`: score the examples, and hold the scores against the manifest."""

import shutil
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from jinja2 import StrictUndefined, Template

from facetscore.bootstrap import Services
from facetscore.catalogue.model import Catalogue
from facetscore.cli.progress import tracked
from facetscore.cli.reading import Inputs
from facetscore.conversations.model import Conversation
from facetscore.errors import FacetscoreError
from facetscore.evaluation.routing_turns import route_turns
from facetscore.reporting.exports import write_scores
from facetscore.reporting.page import render
from facetscore.reporting.report import make_report
from facetscore.routing.plan import Plan
from facetscore.run import Run
from facetscore.scoring.excerpt import excerpts
from facetscore.scoring.model import Score
from facetscore.settings import load_settings

HERE = Path(__file__).parent
CONVERSATIONS, MANIFEST = HERE / "conversations.jsonl", HERE / "manifest.toml"


class Expectation(NamedTuple):
    topic: str
    conversation: str
    turn: int
    facet: str
    side: str


def expectations() -> list[Expectation]:
    return [
        Expectation(entry["topic"], name, int(turn), facet, side)
        for name, entry in tomllib.loads(MANIFEST.read_text(encoding="utf-8")).items()
        for side in ("high", "low")
        for turn, facets in entry.get(side, {}).items()
        for facet in facets
    ]


def is_met(side: str, level: int | None, kind: str) -> bool:
    if level is None:
        return False
    return level <= 2 if side == "low" else level >= (4 if kind == "quality" else 3)


def score(services: Services, conversations: list[Conversation], expected: list[Expectation]) -> list[Score]:
    """Routing goes first and alone, so only the facets that it passed over are `requested`."""
    turns = [turn for conversation in conversations for turn in excerpts(conversation, "all")]
    wanted = defaultdict(list)
    for e in expected:
        wanted[e.conversation, e.turn].append(e.facet)
    work = (
        (turn, Plan(picks=tuple(picks)).also_asking(wanted[turn.conversation_id, turn.index]))
        for turn, picks, _ in route_turns(services, turns)
    )
    return [s for turn in tracked(Run(services).score_plans(work), len(turns), "turns") for s in turn.scores]


def summary(expected: list[Expectation], scores: list[Score], catalogue: Catalogue) -> str:
    by_place = {(s.conversation_id, s.turn, s.facet): s for s in scores}
    rows = []
    for e in expected:
        found = by_place[e.conversation, e.turn, e.facet]
        met = is_met(e.side, found.score, catalogue[e.facet].kind)
        rows.append(
            e._asdict() | {"level": found.score, "met": met, "routed": found.routed_by != "requested"}
        )
    text = (HERE / "summary.md.jinja").read_text(encoding="utf-8")
    return Template(text, undefined=StrictUndefined, trim_blocks=True).render(rows=rows, scores=scores)


def main(out: Path) -> None:
    services, expected = Services(load_settings()), expectations()
    conversations = list(Inputs([str(CONVERSATIONS)], services.settings))
    scores = score(services, conversations, expected)
    out.mkdir(parents=True, exist_ok=True)
    for format in ("jsonl", "csv"):
        with (out / f"scores.{format}").open("wb") as file:
            write_scores(scores, format, file)
    report = render(make_report([out / "scores.jsonl"], conversations))
    (out / "report.html").write_text(report, encoding="utf-8")
    (out / "summary.md").write_text(summary(expected, scores, services.catalogue), encoding="utf-8")
    for source in (CONVERSATIONS, MANIFEST):
        shutil.copy(source, out)
    print(f"Wrote {out} and {shutil.make_archive(str(out), 'zip', out)}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except FacetscoreError as error:
        sys.exit(f"error: {error}")
