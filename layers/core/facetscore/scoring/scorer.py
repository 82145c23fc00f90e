"""Scores turns: gates, then "is it there?" for each facet, then "how much?" for those that are."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from facetscore.catalogue.model import Catalogue, Facet
from facetscore.routing.plan import Pick, Plan
from facetscore.scoring import prompts
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.examiner import Examiner
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.explanations import explain
from facetscore.scoring.levels import figures
from facetscore.scoring.model import Reading, Score
from facetscore.scoring.readings import log_odds, shares, sigmoid
from facetscore.scoring.view import Span, View, fitted
from facetscore.settings import Explain

NO_ANSWER = "the judge did not answer Yes or No"
NO_GRADE = "the judge found it present but did not answer with a level"


class _Job(NamedTuple):
    view: View
    pick: Pick
    facet: Facet


class Scorer:
    def __init__(self, examiner: Examiner, calibration: Calibration) -> None:
        self.examiner, self.calibration = examiner, calibration

    def score(self, work: Sequence[tuple[Excerpt, Plan]], catalogue: Catalogue) -> list[list[Score]]:
        """Each turn's scores, without explanations."""
        return fitted(work, lambda views: self._score(views, catalogue))

    def explain(
        self, work: Sequence[tuple[Excerpt, Sequence[Score]]], catalogue: Catalogue, mode: Explain
    ) -> list[list[Score]]:
        """The same scores with rationales and quotes. Pass all of a turn's scores at once."""
        return fitted(work, lambda views: explain(self.examiner, views, catalogue, mode))

    def resolve(self, work: Sequence[tuple[Excerpt, Plan]]) -> list[list[Pick]]:
        """Each turn's facets, once its gates have been asked."""
        return fitted(work, self._resolve)

    def ask(self, work: Sequence[tuple[Excerpt, Sequence[str]]]) -> list[list[float | None]]:
        """The uncalibrated probability of Yes to any questions about each turn."""
        return fitted(work, self._ask)

    def _ask(self, work: Sequence[tuple[View, Sequence[str]]]) -> list[list[float | None]]:
        readings = iter(self._screen([(view, q, False) for view, questions in work for q in questions]))
        return [[(r := next(readings)) and sigmoid(r.screen) for _ in questions] for _, questions in work]

    def _resolve(self, work: Sequence[tuple[View, Plan]]) -> list[list[Pick]]:
        answers = self._ask([(view, [gate.question for gate in plan.gates]) for view, plan in work])
        return [
            [*plan.picks, *plan.opened({gate.id: p for gate, p in zip(plan.gates, p_yes, strict=True)})]
            for (_, plan), p_yes in zip(work, answers, strict=True)
        ]

    def _score(self, work: Sequence[tuple[View, Plan]], catalogue: Catalogue) -> list[list[Score]]:
        picked = self._resolve(work)
        jobs = [
            _Job(view, pick, catalogue[pick.facet])
            for (view, _), picks in zip(work, picked, strict=True)
            for pick in picks
        ]
        readings = self._screen([(job.view, job.facet.question, job.facet.kind == "quality") for job in jobs])
        reasons = [None if reading else NO_ANSWER for reading in readings]
        present = {n: r for n, r in enumerate(readings) if r and self._needs_grade(jobs[n].facet, r)}
        asked = [(jobs[n].view.text_of(r), prompts.grade_lead(jobs[n].facet)) for n, r in present.items()]
        for n, readout in zip(present, self.examiner.read(asked, prompts.LEVELS), strict=True):
            if grades := shares(readout):
                readings[n] = present[n].model_copy(update={"grades": grades})
            else:
                readings[n], reasons[n] = None, NO_GRADE
        scores = map(self._record, jobs, readings, reasons)
        return [[next(scores) for _ in picks] for picks in picked]

    def _needs_grade(self, facet: Facet, reading: Reading) -> bool:
        return facet.kind == "presence" and self.calibration.curve(facet)[0].present(reading.screen) > 0.5

    def _screen(self, asked: Sequence[tuple[View, str, bool]]) -> list[Reading | None]:
        """Over a long turn's windows, a presence takes the strongest answer and a quality the mean."""
        questions = [(text, prompts.neutral(q)) for view, q, _ in asked for text in view.windows.values()]
        readouts = iter(self.examiner.read(questions, prompts.YES_NO))
        readings: list[Reading | None] = []
        for view, _, averaged in asked:
            odds: dict[Span, float] = {}
            for span in view.windows:
                if (value := log_odds(readout := next(readouts))) is not None:
                    odds[span] = value
            if len(odds) < len(view.windows):
                readings.append(None)
                continue
            # A quality is explained where it is weakest.
            window = (min if averaged else max)(odds, key=odds.__getitem__)
            screen = fmean(odds.values()) if averaged else odds[window]
            readings.append(
                Reading(screen=screen, method=readout.method, window=window if len(odds) > 1 else None)
            )
        return readings

    def _record(self, job: _Job, reading: Reading | None, reason: str | None) -> Score:
        excerpt = job.view.excerpt
        return Score(
            conversation_id=excerpt.conversation_id,
            turn=excerpt.index,
            role=excerpt.turn.role,
            facet=job.facet.id,
            category=job.facet.category,
            routed_by=job.pick.routed_by,
            reason=reason,
            context_dropped=excerpt.dropped,
            windows=len(job.view.windows),
            **figures(job.facet, reading, self.calibration),
        )
