"""A queue within one process. What it holds at exit is found again from the records."""

from collections import deque
from collections.abc import Sequence


class MemoryQueue:
    def __init__(self) -> None:
        self._bodies: deque[str] = deque()

    def send(self, bodies: Sequence[str], group: str) -> None:
        self._bodies.extend(bodies)

    def depth(self) -> int:
        return len(self._bodies)

    def take(self) -> str | None:
        try:
            return self._bodies.popleft()
        except IndexError:
            return None
