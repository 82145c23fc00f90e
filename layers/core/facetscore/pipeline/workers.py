"""Threads that do for a local server what the functions do on AWS."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from facetscore.pipeline.local import LocalPipeline
from facetscore.pipeline.logs import describe
from facetscore.pipeline.score import JUDGE_TROUBLE
from facetscore.pipeline.upkeep import upkeep

IDLE_SECONDS, UPKEEP_SECONDS, GRACE_SECONDS = 0.05, 60, 1
FIRST_WAIT, LONGEST_WAIT = 1, 30

logger = logging.getLogger(__name__)


@contextmanager
def working(pipeline: LocalPipeline) -> Iterator[None]:
    """A long job under way at the end is left to the next start, which finds it from the records."""
    settings, stop = pipeline.services.settings, threading.Event()

    def keep_up() -> bool:
        list(upkeep(pipeline))
        return False

    # Routing has a thread of its own, so that a slow judge does not hold it up.
    routing = partial(pipeline.step, ("live_route", "catalogues", "route", "uploads"))
    scoring = partial(pipeline.step, ("live_score", "score"))
    scorers = 1 if settings.judge == "transformers" else min(4, settings.judge_concurrency)
    steps: list[tuple[Callable[[], bool], float]] = [(routing, IDLE_SECONDS), (keep_up, UPKEEP_SECONDS)]
    pipeline.resume()
    steps += [(scoring, IDLE_SECONDS)] * scorers
    threads = [threading.Thread(target=_repeat, args=(*step, stop), daemon=True) for step in steps]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(GRACE_SECONDS)


def _repeat(step: Callable[[], bool], idle: float, stop: threading.Event) -> None:
    pause, backoff = 0.0, FIRST_WAIT
    while not stop.wait(pause):
        try:
            pause, backoff = 0 if step() else idle, FIRST_WAIT
        except Exception as error:
            # A judge's own message may echo the prompt. The conversation's page shows it.
            cause = "the judge or its set-up is in trouble" if isinstance(error, JUDGE_TROUBLE) else "failed"
            logger.warning("%s (%s); trying again in %d s", cause, describe(error).split()[0], backoff)
            pause, backoff = backoff, min(2 * backoff, LONGEST_WAIT)
