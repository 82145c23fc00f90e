"""Cutting a stream to fit a service's limits."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(
    items: Iterable[T], count: int, *, limit: float = math.inf, size: Callable[[T], int] = lambda _: 0
) -> Iterator[list[T]]:
    """Lists of at most `count` items whose sizes add up to at most `limit`. A larger item goes alone."""
    batch: list[T] = []
    total = 0
    for item in items:
        if batch and (len(batch) == count or total + size(item) > limit):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch
