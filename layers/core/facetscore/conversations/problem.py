"""Input that could not be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadProblem:
    # The file, then the place in it where one is known.
    where: str
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"
