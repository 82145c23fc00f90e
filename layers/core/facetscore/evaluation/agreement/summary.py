"""Figures for each label, and for each set."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

import numpy as np
from pydantic import BaseModel

from facetscore.evaluation.agreement import metrics
from facetscore.evaluation.agreement.items import Item
from facetscore.evaluation.agreement.metrics import Bin, Floats
from facetscore.evaluation.labelled import LabelledSet

MACRO = "macro"
_MEASURES = {"binary": metrics.auc, "graded": metrics.spearman}


class Figures(BaseModel):
    set: str
    label: str
    facet: str | None = None
    metric: Literal["auc", "spearman"]
    items: int
    unscored: float
    value: float | None
    interval: tuple[float, float] | None
    # The same metric for the turn's length (or its shortness), one person's vote, and the usual way.
    length: float | None = None
    human: float | None = None
    usual: float | None = None
    usual_interval: tuple[float, float] | None = None
    calibration_error: float | None = None
    reliability: list[Bin] = []
    span_f1: float | None = None
    # For binary labels. A score of 2 or more counts as a yes.
    positives: int | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    brier: float | None = None
    base_rate_brier: float | None = None
    # The share wrong in each third of the items, least confident first.
    error_by_confidence: list[float] = []


class _Label:
    """One label's scored items, as arrays."""

    def __init__(self, items: Sequence[Item], groups: dict[str, int]) -> None:
        self.all, self.kind = items, items[0].kind
        self.items = [item for item in items if item.score.status == "scored"]
        self.group = np.array([groups[item.group] for item in self.items], dtype=int)
        self.truth, self.predicted, self.weight, self.length = (
            np.array([getattr(item, name) for item in self.items], dtype=float)
            for name in ("truth", "predicted", "weight", "length")
        )
        self.usual = np.array([item.usual or 0 for item in self.items], dtype=float)

    def measure(self, values: Floats, counts: Floats | None = None) -> float | None:
        weight = self.weight if counts is None else self.weight * counts[self.group]
        if values is self.usual:
            weight = weight * (values > 0)
        return _MEASURES[self.kind](self.truth, values, weight) if weight.any() else None


def summarise(source: LabelledSet, items: Sequence[Item]) -> list[Figures]:
    """A row a label, and where several labels are binary, a `macro` row with their mean."""
    groups = {group: n for n, group in enumerate(dict.fromkeys(item.group for item in items))}
    by_name: defaultdict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_name[item.label].append(item)
    labels = [_Label(by_name[name], groups) for name in source.labels if name in by_name]
    rows = [_detailed(_ranking([label], len(groups)), label, source) for label in labels]
    binary = [
        label
        for label, row in zip(labels, rows, strict=True)
        if row.metric == "auc" and row.value is not None
    ]
    if len(binary) > 1:
        macro = _ranking(binary, len(groups)).model_copy(update={"label": MACRO, "facet": None})
        parts = [row for row in rows if row.metric == "auc" and row.value is not None]
        for name in ("f1", "calibration_error", "brier", "base_rate_brier"):
            setattr(macro, name, fmean(getattr(row, name) for row in parts))
        rows.append(macro)
    return rows


def _ranking(labels: Sequence[_Label], groups: int) -> Figures:
    def mean(column: str, counts: Floats | None = None) -> float | None:
        values = [v for label in labels if (v := label.measure(getattr(label, column), counts)) is not None]
        return fmean(values) if values else None

    first, count = labels[0].all[0], sum(len(label.all) for label in labels)
    length, usual = mean("length"), mean("usual")
    return Figures(
        set=first.set,
        label=first.label,
        facet=first.score.facet,
        metric="auc" if first.kind == "binary" else "spearman",
        items=count,
        unscored=1 - sum(len(label.items) for label in labels) / count,
        value=mean("predicted"),
        interval=metrics.interval(groups, lambda counts: mean("predicted", counts)),
        length=None if length is None else max(length, (first.kind == "binary") - length),
        usual=usual,
        usual_interval=None if usual is None else metrics.interval(groups, lambda n: mean("usual", n)),
    )


def _detailed(row: Figures, label: _Label, source: LabelledSet) -> Figures:
    row.human = _human(source, row.label)
    if marked := [item.span_f1 for item in label.all if item.span_f1 is not None]:
        row.span_f1 = fmean(marked)
    if not label.items:
        return row
    weight = label.weight
    truth = label.truth if label.kind == "graded" else (label.truth >= 0.5).astype(float)
    row.reliability = metrics.reliability(truth, label.predicted, weight)
    row.calibration_error = metrics.calibration_error(row.reliability)
    if label.kind == "binary":
        flagged = np.array([(item.score.score or 1) >= (2 if item.presence else 3) for item in label.items])
        hits, raised, real = (float(weight @ mask) for mask in (flagged * truth, flagged, truth))
        row.positives = int(truth.sum())
        row.precision, row.recall = hits / raised if raised else None, hits / real if real else None
        row.f1 = 2 * hits / (raised + real) if raised + real else None
        row.brier = float(np.average((label.predicted - truth) ** 2, weights=weight))
        row.base_rate_brier = (rate := real / weight.sum()) * (1 - rate)
        thirds = np.array_split(np.argsort([item.score.confidence or 0 for item in label.items]), 3)
        wrong = flagged != truth
        row.error_by_confidence = [float(np.average(wrong[n], weights=weight[n])) for n in thirds if len(n)]
    return row


def _human(source: LabelledSet, label: str) -> float | None:
    """One vote against the mean of the others, over the whole set."""
    ballots = [votes for row in source.rows if len(votes := row.votes.get(label, ())) > 1]
    pairs = [((sum(votes) - vote) / (len(votes) - 1), vote) for votes in ballots for vote in votes]
    if not pairs:
        return None
    others, one = np.array(pairs).T
    return _MEASURES[source.labels[label].kind](others, one, np.ones(len(pairs)))
