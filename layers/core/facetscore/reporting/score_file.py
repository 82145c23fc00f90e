"""Reads back the scores that `--format jsonl` wrote."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from facetscore.errors import InputError
from facetscore.scoring.model import Score
from facetscore.tabular import text_lines


def read_scores(path: Path) -> Iterator[Score]:
    try:
        with path.open("rb") as stream:
            for number, line in enumerate(text_lines(stream), 1):
                if line.strip():
                    yield _score(line, number)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _score(line: str, number: int) -> Score:
    try:
        score = Score.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
    else:
        if score.status == "unscored" or (score.score in range(1, 6) and 0.99 < (score.expected or 0) < 5.01):
            return score
        cause = "its level is not from 1 to 5"
    raise InputError(f"line {number}: not a score from `facetscore score --format jsonl` ({cause})")
