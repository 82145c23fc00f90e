import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from facetscore.evaluation.agreement import metrics

points = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5), st.integers(1, 4)), min_size=3, max_size=30)


@settings(derandomize=True, deadline=None)
@given(points)
def test_ranking_metrics_equal_the_libraries(rows):
    truth, predicted, weight = np.array(rows, dtype=float).T
    assume(len(set(truth)) > 1 and len(set(predicted)) > 1)
    assert metrics.auc(truth, predicted, weight) == pytest.approx(
        roc_auc_score(truth, predicted, sample_weight=weight)
    )
    assert metrics.spearman(truth, predicted, weight * 0 + 1) == pytest.approx(
        spearmanr(truth, predicted)[0], abs=1e-9
    )


def test_one_class_gives_no_figure():
    ones, values = np.ones(4), np.arange(4.0)
    assert metrics.auc(ones, values, ones) is None
    assert metrics.spearman(ones, values, ones) is None


def test_calibration_error_is_the_weighted_gap():
    bins = metrics.reliability(
        np.array([0.0, 1, 1]), np.array([0.9, 0.9, 1.0]) * [1, 1, 0.2], np.array([1.0, 1, 2])
    )
    assert metrics.calibration_error(bins) == pytest.approx(0.5 * 0.4 + 0.5 * 0.8)
