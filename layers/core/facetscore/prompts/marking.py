"""Running prompts on cases, and marking what they give from 1 to 5."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel

from facetscore.catalogue.model import Facet
from facetscore.errors import NotFoundError
from facetscore.evaluation.agreement.items import Item
from facetscore.pipeline.recap import Notes, retold
from facetscore.pipeline.scores import conversation_scores, get_score
from facetscore.prompts import audits
from facetscore.prompts.cases import Case, Label
from facetscore.prompts.desk import Desk
from facetscore.prompts.gathering import WRITING_ROLES
from facetscore.routing.plan import Plan
from facetscore.scoring.calibration import Calibration
from facetscore.scoring.lineup import Lineup
from facetscore.scoring.model import Score
from facetscore.storage.batches import batches

# The turns that the judge is asked about in one step.
BATCH = 8


class Contender(NamedTuple):
    lineup: Lineup
    calibration: Calibration


class Outcome(BaseModel, frozen=True):
    # None where the auditor's reply could not be read.
    mark: float | None = None
    score: Score | None = None
    # What a writing role wrote.
    text: str = ""


def as_it_would_run(desk: Desk, lineup: Lineup) -> Contender:
    services = desk.pipeline.services
    return Contender(lineup, services.calibration(services.judge.model, lineup))


def item(score: Score, label: Label, facet: Facet, case: Case) -> Item:
    about = {"set": label.kind, "id": case.id, "group": case.group, "label": facet.id, "weight": case.weight}
    presence = facet.kind == "presence"
    return Item(**about, kind=label.kind, truth=label.truth, length=0, score=score, presence=presence)


def accuracy(score: Score, label: Label, facet: Facet, case: Case) -> float:
    """5, less the distance from the label in levels. No answer is as bad as the worst."""
    if score.status == "unscored":
        return 1
    return 5 - 4 * abs(item(score, label, facet, case).predicted - label.truth)


def outcomes(
    desk: Desk, role: str, contenders: Sequence[Contender], cases: Sequence[Case], doing: str
) -> list[list[Outcome]]:
    """Each contender's outcome on each case. They take a batch in turn, while the judge has it cached."""
    found: list[list[Outcome]] = [[] for _ in contenders]
    work = {"explain": _explained, "summary": _summarised}.get(role, _scored)
    for batch in batches(cases, 1 if role in WRITING_ROLES else BATCH):
        desk.say(f"{role}: {doing}, {len(found[0])} of {len(cases)}")
        for contender, own in zip(contenders, found, strict=True):
            name = work.__name__, contender.lineup.id, contender.calibration.version
            own += desk.steps.each(name, Outcome, batch, partial(work, desk, contender))
    return found


def _scored(desk: Desk, contender: Contender, cases: list[Case]) -> list[Outcome]:
    # A yes or no cannot test a grade, so none is asked for.
    grade = any(case.label and case.label.kind == "graded" for case in cases)
    work = [(desk.excerpt(case), Plan.requested([case.facet])) for case in cases]
    scores = desk.scorer(*contender).score(work, desk.catalogue, grade=grade)
    return [
        Outcome(
            mark=case.label and accuracy(score, case.label, desk.catalogue[case.facet], case), score=score
        )
        for case, (score,) in zip(cases, scores, strict=True)
    ]


def _explained(desk: Desk, contender: Contender, cases: list[Case]) -> list[Outcome]:
    (case,) = cases
    with suppress(NotFoundError):  # deleted meanwhile
        stored = get_score(desk.pipeline.store, case.group, case.version, case.turn, case.facet)
        work = [(desk.excerpt(case), [stored.model_copy(update={"rationale": None, "evidence": None})])]
        # The cache would keep a quote past its conversation's deletion.
        ((score,),) = desk.scorer(*contender, cached=False).explain(work, desk.catalogue, "all")
        marks = audits.result(desk.advisor, desk.excerpt(case), [score])
        # Completeness is of the scores, which no explanation changes.
        return [Outcome(mark=_mean(marks, ["grounding", "structure"]), text=audits.finding(score))]
    return [Outcome()]


def _summarised(desk: Desk, contender: Contender, cases: list[Case]) -> list[Outcome]:
    (case,), store = cases, desk.pipeline.store
    with suppress(NotFoundError):
        notes = Notes(conversation_scores(store, case.group, case.version))
        recap = retold(notes.recap(), contender.lineup.prompts.get("summary"), desk.pipeline.services.judge)
        marks = audits.summary(desk.advisor, store.conversation_at(case.group, case.version), recap)
        return [Outcome(mark=_mean(marks, list(audits.SUMMARY)), text=recap.text)]
    return [Outcome()]


def _mean(marks: audits.Marks, names: list[str]) -> float | None:
    return fmean(marks[name] for name in names) if marks.keys() >= set(names) else None
