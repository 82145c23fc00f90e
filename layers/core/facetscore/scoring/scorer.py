"""Scores turns: gates, then "is it there?" for each facet, then "how much?" for those that are."""

from collections.abc import Sequence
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
from facetscore.scoring.readings import combine, shares, sigmoid
from facetscore.scoring.view import View, fitted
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

    def score(
        self, work: Sequence[tuple[Excerpt, Plan]], catalogue: Catalogue, *, grade: bool = True
    ) -> list[list[Score]]:
        """Each turn's scores, without explanations. Ungraded, they only tell level 1 from the rest."""
        return fitted(work, lambda views: self._score(views, catalogue, grade))

    def explain(
        self, work: Sequence[tuple[Excerpt, Sequence[Score]]], catalogue: Catalogue, mode: Explain
    ) -> list[list[Score]]:
        """The same scores with rationales and quotes. Pass all of a turn's scores at once."""
        return fitted(work, lambda views: explain(self.examiner, views, catalogue, mode))

    def ask(self, work: Sequence[tuple[Excerpt, Sequence[str]]]) -> list[list[float | None]]:
        """The uncalibrated probability of Yes to any questions about each turn."""
        return fitted(work, self._ask)

    def _ask(self, work: Sequence[tuple[View, Sequence[str]]]) -> list[list[float | None]]:
        readings = self._screen([(view, q, False) for view, questions in work for q in questions])
        answers = (sigmoid(reading.screen) if reading else None for reading in readings)
        return [[next(answers) for _ in questions] for _, questions in work]

    def _resolve(self, work: Sequence[tuple[View, Plan]]) -> list[list[Pick]]:
        answers = self._ask([(view, [gate.question for gate in plan.gates]) for view, plan in work])
        return [
            [*plan.picks, *plan.opened({gate.id: p for gate, p in zip(plan.gates, p_yes, strict=True)})]
            for (_, plan), p_yes in zip(work, answers, strict=True)
        ]

    def _score(
        self, work: Sequence[tuple[View, Plan]], catalogue: Catalogue, grade: bool
    ) -> list[list[Score]]:
        picked = self._resolve(work)
        jobs = [
            _Job(view, pick, catalogue[pick.facet])
            for (view, _), picks in zip(work, picked, strict=True)
            for pick in picks
        ]
        readings = self._screen([(job.view, job.facet.question, job.facet.kind == "quality") for job in jobs])
        reasons = [None if reading else NO_ANSWER for reading in readings]
        present = {
            n: r for n, r in enumerate(readings) if grade and r and self._needs_grade(jobs[n].facet, r)
        }
        lead = self.examiner.wording.grade_lead
        asked = [(jobs[n].view.text_of(r), lead(jobs[n].facet)) for n, r in present.items()]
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
        """Ask yes/no questions, each marked as to whether it is about a quality."""
        questions = [
            (text, prompts.neutral(q)) for view, q, quality in asked for text in view.shown(quality).values()
        ]
        readouts = iter(self.examiner.read(questions, prompts.YES_NO))
        return [
            combine({span: next(readouts) for span in view.shown(quality)}, quality)
            for view, _, quality in asked
        ]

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
