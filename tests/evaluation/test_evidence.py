import pytest

from facetscore.evaluation.evidence.multilingual import MultilingualEmbedder
from facetscore.evaluation.evidence.overlap import compare
from facetscore.evaluation.evidence.spans import JOURNAL, Span, read_spans


@pytest.fixture(scope="module")
def embedder():
    return MultilingualEmbedder()


def overlap(embedder, predicted, labelled):
    return compare(*({"a": [Span(text=text) for text in side]} for side in (predicted, labelled)), embedder)


def test_the_labels_match_themselves(embedder):
    same = compare(read_spans(JOURNAL), read_spans(JOURNAL), embedder)
    assert (same.f1, same.polarity_accuracy, same.intensity_accuracy) == (1, 1, 1)
    assert same.soft_iou == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("ours", "theirs", "f1"),
    [
        ("सिर दर्द", "headache", 1),
        ("sore head", "headache", 1),
        ("gas bill", "headache", 0),
        ("sad", "mad", 0),
    ],
)
def test_spans_match_by_meaning_unless_very_short(embedder, ours, theirs, f1):
    assert overlap(embedder, [ours], [theirs]).f1 == f1


def test_an_invented_span_enlarges_the_union(embedder):
    result = overlap(embedder, ["headache", "gas bill"], ["headache"])
    assert (result.precision, result.recall) == (0.5, 1)
    assert result.soft_iou == pytest.approx(0.5, abs=1e-4)
