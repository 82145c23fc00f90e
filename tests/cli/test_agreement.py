"""`eval agreement` and `calibrate`, with a judge that says Yes wherever it reads the facet's name."""

import json
from xml.etree import ElementTree

import pytest


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FACETSCORE_HOME", str(tmp_path / "home"))


def rows():
    """People agree with 10 of the judge's 40 Yeses, and with all its Noes."""
    return [(f"<b>anger</b> {n}" if n < 40 else f"calm {n}", int(n < 10)) for n in range(100)]


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "mine.jsonl"
    records = [
        {"turns": [{"role": "user", "content": t}], "labels": {"anger": y, "zest?": 1}} for t, y in rows()
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def figures(result):
    return json.loads(result.stdout)["labels"][0]


def test_figures_report_and_gates(cli, labelled, tmp_path):
    out, junit = tmp_path / "out", tmp_path / "junit.xml"
    gates = ("--min", "anger.recall=0.9", "--min", "mine:anger.precision=0.5", "--min", "absent=0.1")
    result = cli("eval", "agreement", labelled, "--json", "--out", out, "--junit", junit, *gates)
    anger = figures(result)
    assert (anger["precision"], anger["recall"], anger["unscored"]) == (0.25, 1, 0)
    assert anger["interval"][0] < anger["value"] < anger["interval"][1]
    assert "zest?" in result.stderr
    assert result.exit_code == 3
    assert [case.find("failure") is not None for case in ElementTree.parse(junit).getroot()] == [
        False,
        True,
        True,
    ]
    assert len((out / "items.jsonl").read_text().splitlines()) == 100
    assert "&lt;b&gt;anger" in (out / "report.html").read_text()


def test_a_spreadsheets_csv_gives_the_same_figures(cli, labelled, tmp_path):
    sheet = tmp_path / "mine.csv"
    body = "".join(
        f"mine-{n};{text};{'Yes' if y else 'no'};checked\r\n" for n, (text, y) in enumerate(rows(), 1)
    )
    sheet.write_text("My labels;;\r\n;;\r\nID; Text ;Anger;Remarks\r\n" + body, encoding="utf-8-sig")
    assert figures(cli("eval", "agreement", sheet, "--json")) == figures(
        cli("eval", "agreement", labelled, "--json")
    )


@pytest.mark.parametrize(
    ("line", "cause"), [("{oops", "line 101"), ('{"turns": [], "labels": {}}', "target")]
)
def test_a_bad_row_is_named(cli, labelled, line, cause):
    labelled.write_text(labelled.read_text() + line)
    assert cause in str(cli("eval", "agreement", labelled).exception)


def test_topping_up_positives_does_not_raise_the_base_rate(cli, labelled):
    anger = figures(cli("eval", "agreement", labelled, "--sample", 20, "--positives", 10, "--json"))
    assert anger["positives"] == 10
    assert anger["base_rate_brier"] == pytest.approx(0.1 * 0.9)


def test_calibration_is_adopted_once_and_applies_to_stored_scores_without_the_judge(
    cli, labelled, server, tmp_path
):
    stored = tmp_path / "scores.jsonl"
    stored.write_text(cli("score", "-", "--only", "anger", "--format", "jsonl", stdin="User: anger").stdout)
    before = figures(cli("eval", "agreement", labelled, "--json"))
    assert "adopted" in cli("calibrate", labelled).stdout
    assert figures(cli("eval", "agreement", labelled, "--json"))["brier"] < before["brier"] / 2
    assert "nothing won" in cli("calibrate", labelled).stderr

    server.requests.clear()
    old, new = json.loads(stored.read_text()), json.loads(cli("calibrate", "--apply", stored).stdout)
    assert (old["calibrated"], old["score"], new["calibrated"], new["score"]) == (False, 4, True, 1)
    assert new["rationale"] is None
    cli("calibrate", "--base-rate", "anger=0.9")
    assert json.loads(cli("calibrate", "--apply", stored).stdout)["score"] > 1
    assert not server.requests


def test_a_few_labels_change_nothing(cli, labelled):
    result = cli("calibrate", labelled, "--sample", 20)
    assert "too few labels" in result.stdout
    assert "needs 25 labels" in result.stderr
    assert "not all alike" in cli("eval", "agreement", labelled, "--sample", 1).stderr


def test_a_much_labelled_category_does_not_move_the_others(cli, tmp_path):
    """People seldom agree with a Yes on these emotions. That says nothing of hedging."""
    emotions = [
        "anger",
        "caring",
        "confusion",
        "curiosity",
        "disgust",
        "fear",
        "grief",
        "love",
        "pride",
        "relief",
    ]
    rows = [f"{' '.join(emotions) if n < 20 else 'calm'} {n}" + f",{int(n < 2)}" * 10 for n in range(30)]
    (tmp_path / "mine.csv").write_text("\n".join([",".join(["text", *emotions]), *rows]))
    cli("calibrate", tmp_path / "mine.csv")
    scores = cli("score", "-", "--only", "remorse,hedging", "--format", "jsonl", stdin="User: remorse").stdout
    assert [json.loads(line)["calibrated"] for line in scores.splitlines()] == [True, False]
