import json
import re

import pytest
from typer.testing import CliRunner

from facetscore.bootstrap import Services
from facetscore.catalogue.builtin import shipped
from facetscore.cli.main import app
from facetscore.evaluation import routing_queries
from tests.support.scripted import ScriptedJudge


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def judge(monkeypatch):
    judge = ScriptedJudge()
    monkeypatch.setattr(Services, "judge", judge)
    monkeypatch.setenv("FACETSCORE_CACHE", "false")
    return judge


@pytest.fixture
def chat(tmp_path):
    turns = [{"role": "user", "content": "Such a negative day."}, {"role": "assistant", "content": "Oh."}]
    (tmp_path / "chat.jsonl").write_text(json.dumps({"id": "c", "turns": turns}))
    return tmp_path / "chat.jsonl"


def test_route_prints_each_turns_facets_and_counts_its_gates(chat):
    first, second = map(json.loads, run("route", chat).stdout.splitlines())
    assert (first["conversation_id"], first["turn"], second["turn"]) == ("c", 0, 1)
    assert {pick["routed_by"] for pick in first["facets"]} == {"pinned", "similar", "gate"}
    assert (first["gates"]["negative"], first["gates"]["positive"]) == (True, False)
    assert first["questions"] == len(first["facets"]) + len(first["gates"])


def test_route_needs_no_judge_when_it_asks_everything(chat, judge):
    line = json.loads(run("route", chat, "--top-k", "all", "--no-pins", "--turns", "last").stdout)
    assert {"facet": "refusal", "routed_by": "similar"} in line["facets"]
    assert not judge.prompts


def test_the_frozen_queries_meet_their_targets(judge):
    result = run("eval", "routing", "--check", "--json")
    assert result.exit_code == 0, result.stderr
    assert len(json.loads(result.stdout)["cases"]) == len(shipped("queries/frozen.csv")) >= 100
    assert not judge.prompts


def test_a_missed_target_fails_the_check(monkeypatch):
    monkeypatch.setitem(routing_queries.TARGETS, "mrr", 1.1)
    assert run("eval", "routing", "--check").exit_code == 1


def test_no_query_gives_its_answer_away(services):
    def words(text):
        return " ".join(re.findall(r"[\w']+", text.lower()))

    examples = {words(text) for facet in services.catalogue.facets for text in facet.examples}
    for query in shipped("queries/frozen.csv"):
        assert words(services.catalogue[query["facet"]].name) not in words(query["text"])
        assert words(query["text"]) not in examples


def test_recall_is_the_mean_over_labels_of_positives_asked(tmp_path):
    (tmp_path / "mine.csv").write_text(
        "text,abuse,gardening\nHello,1,0\nI planted tulips,0,1\nMy loan is overdue,0,1\nHello again,0,0\n"
    )
    figures = json.loads(run("eval", "routing", tmp_path / "mine.csv", "--part", "all", "--json").stdout)
    assert figures["sets"]["mine"]["facets"] == {"abuse": 1, "gardening": 0.5}
    assert figures["sets"]["mine"]["recall"] == 0.75
    assert figures["neutral_turns"] == len(figures["cases"]) - 3 == 100
    lines = run("eval", "routing", tmp_path / "mine.csv", "--part", "all").stdout.splitlines()
    assert "gardening MISSED" in lines[2]
