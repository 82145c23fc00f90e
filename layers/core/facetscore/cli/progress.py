"""Progress with time left, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

Item = TypeVar("Item")

_LOG_EVERY = 20
_BATCH_GAP = 0.01


def tracked(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    """A bar on a terminal, and a line now and then in a log."""
    return (_bar if sys.stderr.isatty() else _lines)(items, total, unit)


def _bar(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        SpinnerColumn,
        TimeRemainingColumn,
    )

    columns = (SpinnerColumn(), BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn(), "left")
    progress = Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=600,
    )
    task = progress.add_task(unit, total=total)
    progress.advance(task, 0)
    with progress:
        for item in items:
            progress.advance(task)
            if sys.stdout.isatty():  # results share the screen with the bar
                progress.stop()
            yield item
            progress.start()


def _lines(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    start = logged = asked = time.monotonic()
    for done, item in enumerate(items):
        now = time.monotonic()
        # Items arrive in batches. Only when a new one begins are those before it all that was done.
        if done and now - asked > _BATCH_GAP and now - logged > _LOG_EVERY:
            left = (asked - start) / done * (total - done)
            print(f"{done + 1}/{total} {unit}, about {timedelta(seconds=round(left))} left", file=sys.stderr)
            logged = now
        yield item
        asked = time.monotonic()
