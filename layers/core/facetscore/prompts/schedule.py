"""The daily run, done a few steps at a time by whichever calls of the scheduled function it takes."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from statistics import fmean

from pydantic import BaseModel

from facetscore.digest import digest
from facetscore.errors import InputError
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.prompts.desk import Desk
from facetscore.prompts.model import CHANGES, Decision, Evaluation
from facetscore.prompts.policy import Policy
from facetscore.prompts.steps import OutOfTime, StoredSteps
from facetscore.storage.lineups import GROUP
from facetscore.storage.ports import Record

_RUN = (GROUP, "run")
# A role whose marks are this high has too little to gain.
_GOOD_ENOUGH = 4.5
_GIVEN_UP_DAYS = 3


class Run(BaseModel):
    started: str = ""
    finished: bool = True
    # The prompts that were active then, and when the last of the daily runs started.
    lineup: str | None = None
    daily: str = ""
    # When each role was last optimised.
    tried: dict[str, str] = {}


def daily(pipeline: Pipeline, policy: Policy, has_time: Callable[[], bool]) -> str | None:
    """Returns what to count. No step is begun once `has_time` says no, and the next call goes on."""
    if policy.schedule == "off":
        return None
    records = pipeline.store.records
    record = records.get(*_RUN) or Record(*_RUN)
    run, revision = Run(**record.data), record.revision
    if begun := _due(pipeline, policy, run):
        if not records.save(Record(*_RUN, begun.model_dump(), revision=revision)):
            return None
        run, revision = begun, revision + 1
    if run.finished or run.started < now(days=-_GIVEN_UP_DAYS):
        return None
    steps = StoredSteps(pipeline.store, run.started, has_time)
    desk, began = Desk(pipeline, policy, "schedule", seed=run.started[:16], steps=steps), now()
    try:
        _work(desk, run)
    except OutOfTime:
        return "AuditsPaused"
    finally:
        _announce(desk, began)
    run.finished = True
    records.save(Record(*_RUN, run.model_dump(), revision=revision))
    steps.forget()
    return "AuditsDone"


def _due(pipeline: Pipeline, policy: Policy, last: Run) -> Run | None:
    """One a day, and an evaluation as soon as the prompts have changed."""
    if not last.finished and last.started > now(days=-_GIVEN_UP_DAYS):
        return None
    at, lineup = now(), pipeline.lineups.live()
    run = Run(started=at, finished=False, lineup=lineup, daily=last.daily, tried=last.tried)
    # With neither an auditor nor a changed prompt to watch, the judge is left alone.
    is_wanted = lineup or policy.schedule != "evaluate" or pipeline.services.settings.auditor_url
    if is_wanted and last.daily < now(days=-1):
        return run.model_copy(update={"daily": at})
    return run if lineup not in (None, last.lineup) else None


def _work(desk: Desk, run: Run) -> None:
    # These bring in scipy, which most calls do not need.
    from facetscore.prompts.evaluating import evaluate
    from facetscore.prompts.promotion import optimize

    def optimized(role: str) -> list[Decision]:
        with suppress(InputError):  # too few cases, or no proposal; tomorrow is another role's turn
            return optimize(desk, role, promote=desk.policy.schedule == "promote")
        return []

    evaluation = desk.steps.once("evaluation", Evaluation, partial(evaluate, desk, run.started))
    if desk.policy.schedule != "evaluate" and run.started == run.daily:
        for role in desk.steps.once("role", list[str], partial(_next_role, desk, evaluation, run)):
            desk.steps.once("optimized", list[Decision], partial(optimized, role))
            run.tried[role] = run.started


def _next_role(desk: Desk, evaluation: Evaluation, run: Run) -> list[str]:
    """Of the roles with room to improve, the one that has waited longest, and of those the weakest."""
    means: dict[str, list[float]] = {}
    for figure in evaluation.figures:
        if figure.version == desk.live.active(figure.role) and ":" not in figure.dimension:
            means.setdefault(figure.role, []).append(figure.mean)
    roles = [role for role, own in means.items() if fmean(own) < _GOOD_ENOUGH]
    return sorted(roles, key=lambda role: (run.tried.get(role, ""), fmean(means[role])))[:1]


def _announce(desk: Desk, since: str) -> None:
    for made in desk.registry.decisions(since):
        if made.by == desk.by and made.action in (*CHANGES, "held"):
            detail = {"event_id": digest(made.at, made.version, length=32), **made.model_dump()}
            notice = f"facetscore: {made.role} prompt {made.version} {made.action}"
            desk.pipeline.store.events.emit(f"Prompt {made.action}", detail, notice=notice)
