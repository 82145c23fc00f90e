"""Auditing a sample of what was stored, in two layers, so that a fault can be placed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from pydantic import BaseModel

from facetscore.errors import NotFoundError
from facetscore.pipeline.recap import get_recap
from facetscore.pipeline.reviews import reviews_of
from facetscore.pipeline.scores import StoredScore
from facetscore.prompts import audits, pools
from facetscore.prompts.cases import Case, Label, stratified
from facetscore.prompts.desk import Desk
from facetscore.prompts.marking import accuracy, as_it_would_run, outcomes
from facetscore.scoring.explanations import by_interest
from facetscore.scoring.lineup import FACET, STANDARD_VERSION
from facetscore.scoring.model import Score
from facetscore.scoring.prompts import render

# Of a turn's scores, beside any that people have labelled.
AUDITED_A_TURN = 6
_ROLE_OF = {"completeness": "screen", "grounding": "explain", "structure": "explain"}


class Mark(BaseModel, frozen=True):
    role: str
    version: str
    dimension: str
    mark: float
    by_people: bool = False


class Audit(BaseModel, frozen=True):
    marks: list[Mark] = []
    # Whether the auditor left out a mark that it was asked for.
    unread: bool = False


class Sample:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    @cached_property
    def cases(self) -> list[Case]:
        desk, size = self._desk, self._desk.policy.sample

        def plan() -> list[Case]:
            pool = pools.recent(desk.pipeline.store, desk.policy.days, min(3 * size, 300), desk.seed)
            return stratified(pool, size, desk.seed, apart=False)

        return desk.readable(desk.steps.once("sample", list[Case], plan))

    def turns(self) -> Iterator[tuple[Case, Audit]]:
        for done, case in enumerate(self.cases):
            self._desk.say(f"auditing turns, {done} of {len(self.cases)}")
            # A step makes one call.
            levels, result = (self._step(audit, case) for audit in (self._levels, self._result))
            yield case, Audit(marks=levels.marks + result.marks, unread=levels.unread or result.unread)

    def summaries(self) -> Iterator[tuple[Case, Audit]]:
        cases = {case.group: case for case in self.cases}.values()
        for done, case in enumerate(cases):
            self._desk.say(f"auditing summaries, {done} of {len(cases)}")
            yield case, self._step(self._summary, case)

    def labelled(self) -> Iterator[Audit]:
        """Rows of labelled files, scored now."""
        desk = self._desk
        if cases := desk.readable(stratified(desk.files.cases, desk.policy.sample, desk.seed, apart=False)):
            (found,) = outcomes(desk, "screen", [as_it_would_run(desk, desk.lineup)], cases, "labelled rows")
            for case, outcome in zip(cases, found, strict=True):
                if outcome.score and case.label:
                    yield Audit(marks=list(self._accuracy(outcome.score, case.label, case)))

    def _step(self, audit: Callable[[Case], Audit], case: Case) -> Audit:
        return self._desk.steps.each(audit.__name__, Audit, [case], lambda _: [audit(case)])[0]

    def _levels(self, case: Case) -> Audit:
        desk, scores = self._desk, self._scores(case)
        excerpt, reviews = desk.excerpt(case), reviews_of(desk.pipeline.store, scores)
        labels = self._file_labels.get(render(excerpt), {}) | {
            r.facet: Label.of_level(r.score) for r in reviews
        }
        if asked := [desk.catalogue[s.facet] for s in scores[:AUDITED_A_TURN] if s.facet not in labels]:
            given = audits.levels(desk.advisor, excerpt, asked)
            labels |= {facet: Label.of_level(level, by_people=False) for facet, level in given.items()}
        marks = [m for s in scores if s.facet in labels for m in self._accuracy(s, labels[s.facet], case)]
        return Audit(marks=marks, unread=any(facet.id not in labels for facet in asked))

    def _result(self, case: Case) -> Audit:
        if not (scores := self._scores(case)):
            return Audit()
        # Where nothing was explained there is nothing to have invented.
        is_explained = any(score.rationale or score.evidence for score in scores)
        shown = [s for n, s in enumerate(scores) if n < AUDITED_A_TURN or s.rationale][: 3 * AUDITED_A_TURN]
        given = audits.result(self._desk.advisor, self._desk.excerpt(case), shown)
        marks = [
            Mark(role=role, version=_version(scores[0], role), dimension=name, mark=given[name])
            for name, role in _ROLE_OF.items()
            if name in given and (is_explained or role == "screen")
        ]
        return Audit(marks=marks, unread=len(given) < len(_ROLE_OF))

    def _summary(self, case: Case) -> Audit:
        store = self._desk.pipeline.store
        head = store.head(case.group)
        if head and head.version == case.version and (recap := get_recap(store, head)):
            with suppress(NotFoundError):  # deleted meanwhile
                given = audits.summary(self._desk.advisor, store.conversation(head), recap)
                mark = partial(Mark, role="summary", version=recap.prompt)
                marks = [mark(dimension=name, mark=value) for name, value in given.items()]
                return Audit(marks=marks, unread=len(given) < len(audits.SUMMARY))
        return Audit()

    def _scores(self, case: Case) -> Sequence[StoredScore]:
        """The sampled score first, then the notable, then the highest."""
        scores = [s for s in self._desk.turn_scores(case) if s.facet in self._desk.catalogue.by_id]
        return sorted(scores, key=lambda s: (s.facet != case.facet, not s.notable, by_interest(s)[1:]))

    def _accuracy(self, score: Score, label: Label, case: Case) -> Iterator[Mark]:
        facet = self._desk.catalogue[score.facet]
        mark = partial(Mark, mark=accuracy(score, label, facet, case), by_people=label.by_people)
        for dimension in ("accuracy", f"accuracy:{score.category}"):
            yield mark(role="screen", version=_version(score, "screen"), dimension=dimension)
        yield mark(role=FACET + facet.id, version=_version(score, "facet"), dimension="accuracy")
        if label.kind == "graded" and label.level > 1 and score.reading and score.reading.grades:
            yield mark(role="grade", version=_version(score, "grade"), dimension="accuracy")

    @cached_property
    def _file_labels(self) -> dict[str, dict[str, Label]]:
        """By the text that the judge reads, so that a stored turn is known in a file."""
        labels: dict[str, dict[str, Label]] = {}
        files, texts = self._desk.files, {self._desk.excerpt(case).turn.content for case in self.cases}
        for case in files.cases:
            if case.label and (row := files.rows[case.row or ""]).turns[row.index].content in texts:
                labels.setdefault(render(row.excerpt), {})[case.facet] = case.label
        return labels


def _version(score: Score, role: str) -> str:
    names = (name.partition("=") for name in (score.versions.registry or "").split(","))
    return next((version for named, _, version in names if named == role), STANDARD_VERSION)
