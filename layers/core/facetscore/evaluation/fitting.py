"""Fits one calibration curve to labelled readings."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_expit

from facetscore.evaluation.agreement.items import Item
from facetscore.evaluation.agreement.metrics import Floats
from facetscore.scoring.calibration import Curve, Grading, squash

# How strongly a fit is held to the curve that it starts from, in items' worth of evidence.
_PULL = 1.0
# The least share of labelled positives that a presence must put above level 1.
_FOUND = 0.3


class Points:
    """Scored items of one kind of facet. A label weighs as much as it has items."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        screens = [item.score.reading.screen for item in items if item.score.reading]
        if items[0].presence:
            self.x = np.array(screens)
            self.above = np.array([[_present(item)] for item in items])
        else:
            self.x = np.array(list(map(squash, screens)))
            self.above = _above([1 + 4 * item.truth for item in items], range(1, 5))
        weight = np.array([item.weight for item in items])
        _, label = np.unique([f"{item.set}:{item.label}" for item in items], return_inverse=True)
        self.weight = weight * (np.bincount(label) / np.bincount(label, weight))[label]

    def loss(self, slope: float, cuts: Sequence[float] | Floats) -> float:
        logits = slope * self.x[:, None] - np.asarray(cuts)
        each = self.above * log_expit(logits) + (1 - self.above) * log_expit(-logits)
        return float(-self.weight @ each.sum(axis=1))


def fit(points: Points, start: Curve) -> Curve:
    def unpack(free: Floats) -> tuple[float, Floats]:
        # The slope stays positive, and the cuts in order.
        return float(np.exp(free[0])), np.cumsum([free[1], *np.exp(free[2:])])

    origin = np.array([np.log(start.slope), start.cuts[0], *np.log(np.diff(start.cuts) + 1e-6)])
    best = minimize(
        lambda free: points.loss(*unpack(free)) + _PULL * ((free - origin) ** 2).sum() / 2, origin
    )
    slope, cuts = unpack(best.x)
    positives = points.x[points.above[:, 0] >= 0.5]
    if len(cuts) == 1 and len(positives) and cuts[0] / slope > (edge := np.quantile(positives, 1 - _FOUND)):
        # On sparse labels the best fit may never reach one half, and the facet would always score 1.
        slope = minimize_scalar(lambda s: points.loss(s, [s * edge]), bounds=(0.05, 10)).x
        cuts = np.array([slope * edge])
    rate = float(np.average(points.above[:, 0], weights=points.weight))
    return Curve(
        slope=max(round(slope, 4), 1e-4),
        cuts=tuple(cuts.round(4)),
        base_rate=min(max(round(rate, 4), 1e-4), 1 - 1e-4) if len(cuts) == 1 else None,
    )


def is_graded(item: Item) -> bool:
    """Whether both the label and the judge say how much of a presence there is."""
    return (
        item.kind == "graded"
        and _present(item) >= 0.5
        and bool(item.score.reading and item.score.reading.grades)
    )


def grading_loss(items: Sequence[Item], margin: Callable[[Item], float], grading: Grading) -> float:
    labelled = -np.diff(_above([1 + 4 * item.truth for item in items], range(2, 5)), prepend=1, append=0)
    shares = [
        grading.shares(r.grades, margin(item)) for item in items if (r := item.score.reading) and r.grades
    ]
    return float(-(labelled * np.log(np.maximum(shares, 1e-12))).sum())


def fit_grading(items: Sequence[Item], margin: Callable[[Item], float]) -> Grading:
    def unpack(free: Floats) -> Grading:
        return Grading(power=np.exp(free[0]), tilt=free[1], biases=tuple(free[2:]))

    def loss(free: Floats) -> float:
        return grading_loss(items, margin, unpack(free)) + _PULL * float(free @ free) / 2

    return unpack(minimize(loss, np.zeros(6), bounds=[(-6, 6)] * 6).x.round(4))


def _present(item: Item) -> float:
    return float(item.positive) if item.kind == "binary" else min(4 * item.truth, 1)


def _above(levels: Sequence[float], cuts: range) -> Floats:
    """How far each level lies above each cut. A mean vote of 2.5 is half a 2 and half a 3."""
    above: Floats = np.subtract.outer(levels, cuts).clip(0, 1)
    return above
