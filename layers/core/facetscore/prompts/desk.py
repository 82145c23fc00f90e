"""What one run works with: the store, the models, the labels, and the prompts that it began under."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from facetscore.catalogue.model import Catalogue
from facetscore.errors import NotFoundError
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.scores import StoredScore, conversation_scores
from facetscore.prompts.advisor import Advisor
from facetscore.prompts.cases import Case, Files
from facetscore.prompts.model import Decision, Evidence
from facetscore.prompts.policy import Policy
from facetscore.prompts.registry import Live, Registry
from facetscore.prompts.steps import Steps
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.examiner import Examiner
from facetscore.scoring.excerpt import Excerpt, excerpts
from facetscore.scoring.lineup import Lineup, LineupScorer


@dataclass
class Desk:
    pipeline: Pipeline
    policy: Policy
    # Who asked: a command's name, or the schedule.
    by: str
    seed: str = field(default_factory=lambda: now()[:10])
    files: Files = field(default_factory=lambda: Files((), {}))
    steps: Steps = field(default_factory=Steps)
    say: Callable[[str], None] = lambda progress: None
    _scorers: dict[tuple[object, ...], LineupScorer] = field(default_factory=dict)
    _excerpts: dict[tuple[object, ...], Excerpt | None] = field(default_factory=dict)

    @cached_property
    def registry(self) -> Registry:
        return Registry(self.pipeline.store.records)

    @cached_property
    def live(self) -> Live:
        return self.registry.live()

    @property
    def lineup(self) -> Lineup:
        return self.pipeline.lineups.get(self.live.lineup)

    @cached_property
    def catalogue(self) -> Catalogue:
        """As it was written, with no rewording."""
        return self.pipeline.catalogues.get(self.pipeline.catalogues.live())

    @cached_property
    def advisor(self) -> Advisor:
        return Advisor(self.pipeline.services)

    def scorer(self, lineup: Lineup, calibration: Calibration, *, cached: bool = True) -> LineupScorer:
        key, services = (lineup.id, calibration.version, cached), self.pipeline.services
        if key not in self._scorers:
            examiner = services.examiner if cached else Examiner(services.judge)
            self._scorers[key] = LineupScorer(examiner, calibration, lineup)
        return self._scorers[key]

    def evidence(self, by_people: bool) -> Evidence:
        return "people" if by_people else "self-audit" if self.advisor.is_judge else "auditor"

    def decision(self, **fields: Any) -> Decision:
        """One that rests on this run's figures."""
        auditor = None if fields["evidence"] in ("people", None) else self.advisor.model
        about = {"judge": self.pipeline.services.judge.model, "auditor": auditor, "seed": self.seed}
        return Decision(at=now(), by=self.by, lineup=self.live.lineup, **about, **fields)

    def excerpt(self, case: Case) -> Excerpt:
        """Only for a case that `readable` has let through."""
        found = self._excerpts[case.group, case.version, case.turn, case.row]
        assert found
        return found

    def readable(self, cases: Iterable[Case]) -> list[Case]:
        """Those whose conversation and facet are still there."""
        return [case for case in cases if case.facet in self.catalogue.by_id and self._read(case)]

    def turn_scores(self, case: Case) -> list[StoredScore]:
        scores = conversation_scores(self.pipeline.store, case.group, case.version, case.turn)
        return list(takewhile(lambda score: score.turn == case.turn, scores))

    def _read(self, case: Case) -> Excerpt | None:
        place = case.group, case.version, case.turn, case.row
        if place not in self._excerpts:
            self._excerpts[place] = self.files.rows[case.row].excerpt if case.row else self._stored(case)
        return self._excerpts[place]

    def _stored(self, case: Case) -> Excerpt | None:
        try:
            conversation = self.pipeline.store.conversation_at(case.group, case.version)
        except NotFoundError:
            return None
        return next(islice(excerpts(conversation), case.turn, None), None)
