"""Scoring a turn.

A judge may answer the same question a little differently twice. So the first answer to be stored wins, by a
conditional write, and all that follows is copied from it and can be repeated freely.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel

from facetscore.digest import digest
from facetscore.errors import JudgeError, NotFoundError, SetupError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import stamp
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.erasure import tidy
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import ExplainJob, Job, ScoreJob, SettleJob
from facetscore.pipeline.recap import retold
from facetscore.pipeline.scores import explained_record, get_score, is_explained, score_records
from facetscore.pipeline.settle import settle
from facetscore.pipeline.store import Store
from facetscore.scoring.model import Score

# No fault of the message: the work waits until the judge is back or its set-up is mended.
JUDGE_TROUBLE = (JudgeError, SetupError)


class Answer(BaseModel):
    format: int = 1
    # When the turn was said, or else received.
    at: str
    catalogue: str | None
    scores: list[Score]


def score(
    pipeline: Pipeline, job: ScoreJob | SettleJob | ExplainJob, ready: Answer | None = None
) -> list[Score]:
    """Returns the turn's scores if this call stored them. `ready` is from `answer_together`."""
    store = pipeline.store
    head = store.head(job.key)
    stored: list[Score] = []
    if head and head.version == job.version and isinstance(job, ExplainJob):
        _explain(pipeline, head, job)
    elif head and head.version == job.version:
        done = store.turns_done(head)
        if (
            isinstance(job, ScoreJob)
            and job.turn not in done
            and (answer := _answer(pipeline, head, job, ready))
        ):
            stored = answer.scores
            store.records.put_all(score_records(head, stored, answer.at))
            _alert(pipeline, head, stored)
            done = store.mark_done(head, job.turn)
        if len(done) >= head.turns:
            prompt = pipeline.lineups.get(head.prompts).prompts.get("summary")
            settle(store, job.key, job.version, retell=lambda r: retold(r, prompt, pipeline.services.judge))
    tidy(store, job.key, job.version)
    return stored


def answer_together(pipeline: Pipeline, jobs: Iterable[Job]) -> dict[Job, Answer]:
    """Answers to the jobs that hold a whole turn, asked at once to keep the judge busy. None is stored."""
    store = pipeline.store
    alike: defaultdict[tuple[str | None, str | None], dict[ScoreJob, Head]] = defaultdict(dict)
    for job in jobs:
        if isinstance(job, ScoreJob) and job.parts == 1:
            head = store.head(job.key)
            if head and head.version == job.version and job.turn not in store.turns_done(head):
                alike[head.prompts, job.catalogue][job] = head
    answers: dict[Job, Answer] = {}
    for heads in alike.values():
        with _noting_trouble(store, heads.values()):
            answers.update(zip(heads, _ask(pipeline, list(heads.items())), strict=True))
    return answers


def _ask(pipeline: Pipeline, jobs: Sequence[tuple[ScoreJob, Head]]) -> list[Answer]:
    """The jobs share their prompts and catalogue. A part of a turn is explained later, with the others."""
    first, head = jobs[0]
    scorer, catalogue = pipeline.scorer(head.prompts), pipeline.catalogues.get(first.catalogue)
    excerpts, times = zip(*(pipeline.turns(head)[job.turn] for job, head in jobs), strict=True)
    scores = scorer.score(list(zip(excerpts, (job.plan for job, _ in jobs), strict=True)), catalogue)
    if first.parts == 1:
        mode = pipeline.services.settings.explain
        scores = scorer.explain(list(zip(excerpts, scores, strict=True)), catalogue, mode)
    return [
        Answer(at=stamp(said) if said else head.received, catalogue=job.catalogue, scores=own)
        for (job, head), said, own in zip(jobs, times, scores, strict=True)
    ]


def _answer(pipeline: Pipeline, head: Head, job: ScoreJob, ready: Answer | None) -> Answer | None:
    """The turn's whole answer, or None while other parts are missing."""
    store = pipeline.store
    name = layout.answer(head.key, head.version, job.turn)

    def ask() -> Answer:
        return ready or _ask(pipeline, [(job, head)])[0]

    def explain(parts: list[Answer]) -> Answer:
        work = [(pipeline.turns(head)[job.turn][0], [score for part in parts for score in part.scores])]
        catalogue, mode = pipeline.catalogues.get(job.catalogue), pipeline.services.settings.explain
        scores = pipeline.scorer(head.prompts).explain(work, catalogue, mode)[0]
        return parts[0].model_copy(update={"scores": scores})

    with _noting_trouble(store, [head]):
        if job.parts == 1:
            return _once(store, f"{name}.json", ask)
        _once(store, f"{name}-{job.whole}/{job.part:06}.json", ask)
        keys = store.blobs.keys(f"{name}-{job.whole}/")
        if len(keys) < job.parts:
            return None
        return _once(store, f"{name}.json", lambda: explain([_load(store, key) for key in keys]))


@contextmanager
def _noting_trouble(store: Store, heads: Iterable[Head]) -> Iterator[None]:
    try:
        yield
    except JUDGE_TROUBLE as error:
        for head in heads:
            if head.status == "pending" and head.error != str(error):
                store.save(head.but(error=str(error)))
        raise


def _explain(pipeline: Pipeline, head: Head, job: ExplainJob) -> None:
    store = pipeline.store
    stored = get_score(store, head.key, head.version, job.turn, job.facet)
    if not is_explained(store, stored):
        answer = _load(store, f"{layout.answer(head.key, head.version, job.turn)}.json")
        work = [(pipeline.turns(head)[job.turn][0], [stored])]
        catalogue = pipeline.catalogues.get(answer.catalogue)
        ((said,),) = pipeline.scorer(head.prompts).explain(work, catalogue, "all")
        store.records.put_all([explained_record(stored.model_copy(update=dict(said)))])


def _once(store: Store, key: str, make: Callable[[], Answer]) -> Answer:
    try:
        return _load(store, key)
    except NotFoundError:
        answer = make()
    return (
        answer
        if store.blobs.put(key, answer.model_dump_json().encode(), if_absent=True)
        else _load(store, key)
    )


def _load(store: Store, key: str) -> Answer:
    return Answer.model_validate_json(store.read(key))


def _alert(pipeline: Pipeline, head: Head, scores: list[Score]) -> None:
    for rule in pipeline.rules:
        for found in filter(rule.matches, scores):
            detail = {
                "event_id": digest(head.key, head.version, found.turn, str(rule), length=32),
                "rule": str(rule),
                **head.model_dump(include={"key", "id", "source", "version"}),
                **found.model_dump(include={"turn", "role", "facet", "score", "confidence"}),
            }
            pipeline.store.events.emit("Alert", detail, notice=f"facetscore alert: {rule}")
