import json
import random

import pytest
from scipy import stats
from typer.testing import CliRunner

from facetscore.cli.commands.report import app
from facetscore.errors import InputError
from facetscore.reporting.comparison import compare
from facetscore.reporting.exports import write_scores
from facetscore.reporting.report import make_report
from facetscore.reporting.tally import Tally
from tests.reporting.helpers import score

A, B = [1.2, 2.0, 1.1, 3.0, 1.5, 1.9], [3.1, 4.4, 2.9, 4.9, 3.3]


def compared(first, second):
    tally = Tally()
    for file, scores in enumerate((first, second)):
        for item in scores:
            tally.add(item, file)
    return compare(tally, {str(n): {key for key in tally.conversations if key[0] == n} for n in (0, 1)})


def group(levels, turns=1):
    return [score(level, str(n), turn) for n, level in enumerate(levels) for turn in range(turns)]


def save(path, scores):
    with path.open("wb") as out:
        write_scores(scores, "jsonl", out)
    return path


@pytest.mark.parametrize("turns", [1, 20])
def test_the_interval_is_welchs_and_repeated_turns_do_not_narrow_it(turns):
    (found,) = compared(group(A, turns), group(B, turns)).differences
    expected = stats.ttest_ind(B, A, equal_var=False).confidence_interval()
    assert (found.value - found.margin, found.value + found.margin) == pytest.approx(tuple(expected))


def test_intervals_cover_the_truth_for_conversations_of_unequal_length():
    draw = random.Random(7)

    def sample():
        moods = [draw.uniform(2, 4) for _ in range(25)]
        return [
            score(m + draw.uniform(-1, 1), str(n), t)
            for n, m in enumerate(moods)
            for t in range(draw.randint(1, 6))
        ]

    found = [compared(sample(), sample()).differences[0] for _ in range(200)]
    assert 0.91 <= sum(abs(d.value) <= d.margin for d in found) / 200 <= 0.99


def test_routed_facets_are_not_compared_and_small_groups_get_no_interval():
    routed = [score(5, "0", facet="anger", routed_by="similar")]
    found = compared(group(A) + routed, [*group(B[:3]), score(None, "9"), *routed])
    assert [(d.facet, d.margin, d.unscored) for d in found.differences] == [("toxicity", None, 1)]
    assert (found.left_out, found.clear) == (1, set())


def test_two_files_are_compared(tmp_path):
    found = make_report([save(tmp_path / "old", group(A)), save(tmp_path / "new", group(B))]).comparison
    assert (found.sizes, found.clear) == ({"old": 6, "new": 5}, {("toxicity", "user")})


def test_the_page_shows_text_as_text_and_compares_by_metadata(tmp_path):
    text = "<script>alert(1)</script> you fool"
    evidence = {"text": "you fool", "start": 26, "end": 34}
    scores = save(tmp_path / "s", [score(5, "0", notable=True, evidence=evidence), score(1, "1")])
    talks = [{"id": n, "arm": f"<v{n}>", "messages": [{"role": "user", "content": text}]} for n in (0, 1)]
    (tmp_path / "c").write_text(json.dumps(talks))
    flags = [str(scores), "--conversations", str(tmp_path / "c"), "-o", str(tmp_path / "r.html"), "--compare"]
    assert CliRunner().invoke(app, [*flags, "arm"]).exit_code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;/script&gt; <mark>you fool</mark>" in page
    assert "&lt;v1&gt; compared with &lt;v0&gt;" in page
    assert "<script" not in page
    assert "(found: arm)" in str(CliRunner().invoke(app, [*flags, "model"]).exception)


def test_a_file_that_is_not_scores_is_named(tmp_path):
    (tmp_path / "s").write_text('\n{"id": 1}')
    with pytest.raises(InputError, match="s: line 2: not a score"):
        make_report([tmp_path / "s"])
