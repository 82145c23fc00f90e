import io

import pandas
import pytest

from facetscore.errors import InputError
from facetscore.reporting.exports import flat_row, write_scores
from facetscore.reporting.rules import Rule
from tests.reporting.helpers import score

SCORES = [
    score(4, "=cmd()", evidence={"text": '+é;=1\n"x"', "start": 0, "end": 9}),
    score(None, reason="unreadable"),
]


def written(format, scores=SCORES):
    out = io.BytesIO()
    write_scores(iter(scores), format, out)
    return io.BytesIO(out.getvalue())


def test_csv_holds_no_formula():
    table = pandas.read_csv(written("csv"))
    assert (table.conversation_id[0], table.evidence[0], table.p4[0]) == ("'=cmd()", '\'+é;=1\n"x"', 1)
    assert table.score.isna().tolist() == [False, True]


def test_parquet_holds_the_flat_rows_even_if_there_are_none():
    import pyarrow.parquet

    assert pyarrow.parquet.read_table(written("parquet")).to_pylist() == [flat_row(s) for s in SCORES]
    assert list(pandas.read_parquet(written("parquet", []))) == list(flat_row(SCORES[0]))


@pytest.mark.parametrize(
    ("text", "levels"),
    [("toxicity>=4", [4, 5]), (" Toxicity < 3", [1, 2]), ("toxicity==3", [3]), ("abuse>1", [])],
)
def test_rules_match_levels(text, levels):
    assert [n for n in range(1, 6) if Rule.parse(text).matches(score(n))] == levels


def test_an_unscored_result_raises_no_alert_but_does_not_pass():
    rule = Rule.parse("toxicity>=4")
    assert (rule.matches(score(None)), rule.fails(score(None)), rule.fails(score(3))) == (False, True, False)


@pytest.mark.parametrize("text", ["toxicity", "toxicity>=6", "toxicity>5", "toxicity=>4", "toxicity>=3.5"])
def test_bad_rules_are_refused(text):
    with pytest.raises(InputError, match="rule"):
        Rule.parse(text)
