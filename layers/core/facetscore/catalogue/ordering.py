"""Asks a model which end of a rubric shows more of its facet, where the wording alone does not tell."""

from collections.abc import Callable, Sequence

import numpy as np

from facetscore.catalogue.builtin import ANCHORS, Row, label

INSTRUCTION = "You compare two descriptions. Answer with the letter of the one that shows more of the trait."
LEAD = "Answer:"
LETTERS = ("A", "B")
# In log odds, summed over the two orders. Nearer to zero, the model is only guessing.
SURE = 1.0

# Gives the probability of each of LETTERS for each request.
Choose = Callable[[list[str]], list[tuple[float, ...]]]


def _request(trait: str, first: str, second: str) -> str:
    return f"Trait: {trait}\nA. {first}\nB. {second}\nWhich shows more {trait.partition(':')[0]}?"


def worked_examples() -> list[tuple[str, str]]:
    """Half of the traits are faults, since a model tends to put the better end on top."""
    shown = [
        ("Greed", "Wants it all", "Happy with a fair share", "A"),
        ("Tact", "Blurts out hurtful things", "Words it with care", "B"),
        ("Inattention", "Follows every word", "Misses what was said", "B"),
        ("Thrift", "Saves every penny", "Spends freely", "A"),
    ]
    return [(_request(*case), f"{LEAD} {letter}") for *case, letter in shown]


def falling(rows: Sequence[Row], choose: Choose) -> list[bool]:
    """Whether each rubric is reversed. Asking in both orders cancels the model's liking for a letter."""
    requests = [
        _request(label(row["name"], row["definition"]), row[first], row[second])
        for row in rows
        for first, second in ((ANCHORS[-1], ANCHORS[0]), (ANCHORS[0], ANCHORS[-1]))
    ]
    logs = np.log(np.reshape(choose(requests) if requests else [], (-1, 2, 2)) + 1e-6)
    odds = logs[:, :, 0] - logs[:, :, 1]
    return [*map(bool, odds[:, 1] - odds[:, 0] > SURE)]
