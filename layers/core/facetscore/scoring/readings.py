"""From label probabilities to readings. Labels that hold too little of the probability give none."""

import math
from collections.abc import Mapping

from facetscore.judging.port import Readout
from facetscore.scoring.model import Reading

MIN_MASS = 0.5
# Stands in for a label that was too unlikely to be listed, or that no sample gave.
_FLOOR = {"probabilities": 1e-7, "self-consistency": 0.1}


def log_odds(readout: Readout) -> float | None:
    """Of the first label against the second."""
    yes, no = readout.probabilities
    floor = _FLOOR[readout.method]
    return round(math.log((yes + floor) / (no + floor)), 4) if yes + no >= MIN_MASS else None


def combine(windows: Mapping[tuple[int, int], Readout], quality: bool) -> Reading | None:
    """Over a turn's windows, a presence takes the strongest answer and a quality the mean."""
    odds = {span: value for span, readout in windows.items() if (value := log_odds(readout)) is not None}
    if len(odds) < len(windows):
        return None
    # A quality is explained where it is weakest.
    window = (min if quality else max)(odds, key=odds.__getitem__)
    return Reading(
        screen=sum(odds.values()) / len(odds) if quality else odds[window],
        method=windows[window].method,
        window=window if len(odds) > 1 else None,
    )


def shares(readout: Readout) -> tuple[float, ...] | None:
    mass = sum(readout.probabilities)
    return tuple(round(p / mass, 4) for p in readout.probabilities) if mass >= MIN_MASS else None


def sigmoid(value: float) -> float:
    return 0.5 + math.tanh(value / 2) / 2
