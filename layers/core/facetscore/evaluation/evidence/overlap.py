"""Soft intersection-over-union of spans, on the embeddings of their word bigrams."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment

from facetscore.embedding import Embeds, Vectors
from facetscore.errors import InputError
from facetscore.evaluation.evidence.spans import Span

# Unrelated phrases have cosines up to about this, which count as no overlap.
FLOOR = 0.5
# The overlap from which two spans count as the same finding.
MATCH = 0.3
# An embedding of so few characters means little, so these must be equal.
SHORT = 4


class ItemOverlap(BaseModel):
    id: str
    predicted: int
    labelled: int
    matched: int
    iou: float
    same_polarity: list[bool]
    same_intensity: list[bool]


class Overlap(BaseModel):
    soft_iou: float
    precision: float | None
    recall: float | None
    f1: float | None
    polarity_accuracy: float | None
    intensity_accuracy: float | None
    items: list[ItemOverlap]


def bigrams(text: str) -> list[str]:
    words = re.sub(r"[.,;:!?\"“”()]", " ", text.casefold()).split()
    return list(dict.fromkeys(map(" ".join, pairwise(words)))) or words or [text]


def compare(
    predicted: Mapping[str, list[Span]], labelled: Mapping[str, list[Span]], embedder: Embeds
) -> Overlap:
    if not predicted.keys() & labelled.keys():
        raise InputError("the two files have no id in common")
    ids = list(dict.fromkeys([*labelled, *predicted]))
    spans = [span for side in (predicted, labelled) for item in side.values() for span in item]
    grams = list(dict.fromkeys(gram for span in spans for gram in bigrams(span.text)))
    vectors = dict(zip(grams, embedder.embed(grams), strict=True)) if grams else {}
    items = [_item(item, predicted.get(item, []), labelled.get(item, []), vectors) for item in ids]
    matched, made, wanted = (sum(getattr(i, n) for i in items) for n in ("matched", "predicted", "labelled"))
    polarity = [same for item in items for same in item.same_polarity]
    intensity = [same for item in items for same in item.same_intensity]
    return Overlap(
        soft_iou=fmean(item.iou for item in items),
        precision=matched / made if made else None,
        recall=matched / wanted if wanted else None,
        f1=2 * matched / (made + wanted) if made + wanted else None,
        polarity_accuracy=fmean(polarity) if polarity else None,
        intensity_accuracy=fmean(intensity) if intensity else None,
        items=items,
    )


def _item(
    name: str, ours: Sequence[Span], theirs: Sequence[Span], vectors: Mapping[str, Vectors]
) -> ItemOverlap:
    shared = np.array([[_intersection(a, b, vectors) for b in theirs] for a in ours]).reshape(
        len(ours), len(theirs)
    )
    our_sizes, their_sizes = (np.array([len(bigrams(s.text)) for s in side]) for side in (ours, theirs))
    iou = shared / (our_sizes[:, None] + their_sizes - shared)
    rows, columns = linear_sum_assignment(iou, maximize=True)
    pairs = [(ours[a], theirs[b]) for a, b in zip(rows, columns, strict=True) if iou[a, b] >= MATCH]
    # A span with no partner adds to the union alone.
    union = our_sizes.sum() + their_sizes.sum() - (intersection := shared[rows, columns].sum())
    return ItemOverlap(
        id=name,
        predicted=len(ours),
        labelled=len(theirs),
        matched=len(pairs),
        iou=intersection / union if union else 1,
        same_polarity=[a.polarity == b.polarity for a, b in pairs],
        same_intensity=[a.intensity == b.intensity for a, b in pairs if b.intensity],
    )


def _intersection(one: Span, other: Span, vectors: Mapping[str, Vectors]) -> float:
    left, right = bigrams(one.text), bigrams(other.text)
    if min(len(one.text.strip()), len(other.text.strip())) <= SHORT:
        return float(left == right)
    cosines = np.array([vectors[gram] for gram in left]) @ np.array([vectors[gram] for gram in right]).T
    cosines = np.where(cosines >= FLOOR, np.minimum(cosines, 1), 0)
    return float(cosines[linear_sum_assignment(cosines, maximize=True)].sum())
