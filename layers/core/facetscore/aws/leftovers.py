"""Batch calls can succeed in part."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from facetscore.errors import FacetscoreError

T = TypeVar("T")

TRIES = 7


def until_done(call: Callable[[list[T]], list[T]], entries: list[T], what: str) -> None:
    """Call again with the entries that `call` returns, until it returns none."""
    for attempt in range(TRIES):
        if not (entries := call(entries)):
            return
        time.sleep(random.uniform(0, 0.05 * 2**attempt))
    raise FacetscoreError(f"{what}: AWS left {len(entries)} entries undone after {TRIES} tries; try again")
