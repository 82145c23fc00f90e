"""The arithmetic of agreement. A figure that the data cannot give is None."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Floats = NDArray[np.float64]

RESAMPLES = 500
_BINS = 10


class Bin(BaseModel):
    predicted: float
    observed: float
    share: float


def auc(truth: Floats, predicted: Floats, weight: Floats) -> float | None:
    """The chance that a positive outranks a negative, ties counting half."""
    _, rank = np.unique(predicted, return_inverse=True)
    positives, negatives = (np.bincount(rank, weight * side) for side in (truth >= 0.5, truth < 0.5))
    pairs = positives.sum() * negatives.sum()
    return float(positives @ (negatives.cumsum() - negatives / 2) / pairs) if pairs else None


def spearman(truth: Floats, predicted: Floats, weight: Floats) -> float | None:
    kept = weight > 0
    if len(set(truth[kept])) < 2 or len(set(predicted[kept])) < 2:
        return None
    spread = np.cov(_ranks(truth[kept]), _ranks(predicted[kept]), aweights=weight[kept])
    return float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]))


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. scipy.stats has this, but takes longer to import than most studies run."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - (counts - 1) / 2)[place]
    return ranks


def reliability(truth: Floats, predicted: Floats, weight: Floats) -> list[Bin]:
    bins = np.minimum((predicted * _BINS).astype(int), _BINS - 1)
    return [
        Bin(
            predicted=np.average(predicted[bins == n], weights=weight[bins == n]),
            observed=np.average(truth[bins == n], weights=weight[bins == n]),
            share=weight[bins == n].sum() / weight.sum(),
        )
        for n in np.unique(bins)
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    return sum(b.share * abs(b.predicted - b.observed) for b in bins)


def interval(groups: int, statistic: Callable[[Floats], float | None]) -> tuple[float, float] | None:
    """A 95% bootstrap interval. `statistic` is given how many times each group was drawn."""
    draws = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    values = [value for counts in draws if (value := statistic(counts.astype(float))) is not None]
    if len(values) < RESAMPLES / 2:
        return None
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
