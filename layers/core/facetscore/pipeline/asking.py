"""Work that a caller waits for. It goes through the queues, so a caller who gives up loses nothing."""

import time
from collections.abc import Callable

from facetscore.conversations.model import Conversation
from facetscore.digest import digest
from facetscore.errors import InputError
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import get_head
from facetscore.pipeline.head import Head
from facetscore.pipeline.intake import Arrival, accept, key_for
from facetscore.pipeline.jobs import ExplainJob
from facetscore.pipeline.scores import StoredScore, is_explained
from facetscore.pipeline.store import Store

POLL_SECONDS = 0.15


def score_now(
    pipeline: Pipeline, conversation: Conversation, wait: float, *, last_only: bool = False
) -> Head:
    """The head once it is complete, the judge is in trouble, or the wait is over. Nothing is sampled out."""
    store, at, catalogue, prompts = pipeline.store, now(), pipeline.catalogues.live(), pipeline.lineups.live()
    source = "score/turn" if last_only else "score"
    # Keyed by content: two callers who both send the id "1" get their own scores, and a retry costs nothing.
    # And by set-up, so that after a change of judge, catalogue or prompts it is scored afresh.
    setup = pipeline.services.settings.model_dump(include={"judge", "judge_model", "top_k", "explain"})
    scope = digest(source, setup, pipeline.catalogues.get(catalogue).version, *filter(None, [prompts]))
    key = key_for(conversation.model_copy(update={"id_scope": "position"}), scope)
    if conversation.id_scope == "position":
        conversation = conversation.model_copy(update={"id": f"unnamed-{key[:6]}"})
    head, jobs = accept(store, key, conversation, Arrival(source, at, at, catalogue, prompts))
    if last_only and jobs:
        for turn in range(head.turns - 1):
            store.mark_done(head, turn)
    store.send_for(head, "route", jobs)
    _wait(lambda: (found := get_head(store, key)).status != "pending" or bool(found.error), wait)
    return get_head(store, key)


def explain_now(store: Store, score: StoredScore, wait: float) -> None:
    """Ask the judge why, unless it has been asked, and wait for its answer."""
    if score.status != "scored":
        raise InputError(f"facet: there is no score to explain, as {score.reason}")
    if not is_explained(store, score):
        job = ExplainJob(key=score.key, version=score.version, turn=score.turn, facet=score.facet)
        store.send("live_score", [job], score.key)
    _wait(lambda: is_explained(store, score), wait)


def _wait(is_over: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not is_over() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
