import io
import json
import os
import subprocess
import sys
from importlib.metadata import version

import pandas
import pytest

import facetscore
from tests.support.servers import SMALL_MODEL

MESSAGES = [
    {"role": "user", "content": "Such anger! \x1b[2J [bold]Where[/bold] is my refund?"},
    {"role": "assistant", "content": "It is on its way."},
]


@pytest.fixture
def chat(tmp_path):
    path = tmp_path / "chat.jsonl"
    path.write_text(json.dumps({"id": "c1", "messages": MESSAGES}) + "\n")
    return path


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_scores_are_those_of_the_facets_that_route_lists(cli, chat):
    scores, routes = lines(cli("score", chat, "--format", "jsonl")), lines(cli("route", chat))
    routed = {(r["turn"], f["facet"], f["routed_by"]) for r in routes for f in r["facets"]}
    assert {(s["turn"], s["facet"], s["routed_by"]) for s in scores} == routed
    assert {s["routed_by"] for s in scores} >= {"pinned", "similar"}


def test_the_table_shows_bars_and_quotes_and_keeps_text_as_text(cli, chat):
    shown = cli("score", chat, "--only", "anger").stdout
    assert "████░ 4" in shown
    assert "“Such anger!" in shown
    assert "[bold]Where[/bold]" in shown
    assert "\x1b" not in shown


def test_an_added_facet_that_routing_passes_over_is_named_and_can_be_asked_by_name(cli, chat, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("name,priority\nStage fright,\nCold feet,pinned\n")
    options = (chat, "--add-facets", mine, "--top-k", 0, "--format", "jsonl")
    assert "no turn for stage-fright;" in cli("score", *options).stderr
    result = cli("score", *options, "--only", "Stage Fright, anger joy,")
    assert {score["facet"] for score in lines(result)} == {"stage-fright", "anger", "joy"}
    assert "no turn" not in result.stderr
    assert "no facet 'stage nerves'" in str(cli("score", *options, "--only", "Stage nerves").exception)


def test_the_usual_flags_give_help_and_the_version(cli):
    assert cli("score", "-h").stdout == cli("score", "--help").stdout
    assert cli("--version").stdout.split() == ["facetscore", version("facetscore")]


def test_a_bad_line_loses_nothing_else_and_fails_the_run(cli, chat):
    chat.write_text(chat.read_text() + '{"id": "broken\n' + chat.read_text().replace("c1", "c3"))
    result = cli("score", chat, "--only", "anger", "--turns", "last", "--format", "jsonl")
    assert [(s["conversation_id"], s["turn"]) for s in lines(result)] == [("c1", 1), ("c3", 1)]
    assert result.exit_code == 1
    assert "chat.jsonl" in result.stderr
    assert "line 2" in result.stderr


@pytest.mark.parametrize(("rule", "status"), [("anger>=4", 3), ("anger>=5", 0)])
def test_fail_if_asks_its_facet_and_sets_the_status(cli, chat, rule, status):
    result = cli("score", chat, "--top-k", 0, "--fail-if", rule, "--format", "jsonl")
    assert [s["routed_by"] for s in lines(result) if s["facet"] == "anger"] == ["requested"] * 2
    assert result.exit_code == status


def test_an_unscored_result_does_not_pass(cli, chat, server):
    def mumble(choice, request):
        asked = server.decode(request["prompt"][choice["index"]])
        return choice | ({"logprobs": {"top_logprobs": [{"Hmm": 0}]}} if asked.endswith("grief?") else {})

    server.edit = mumble
    assert cli("score", chat, "--only", "joy", "--fail-if", "grief>=4").exit_code == 3


@pytest.mark.parametrize(("form", "read"), [("csv", pandas.read_csv), ("parquet", pandas.read_parquet)])
def test_pandas_reads_the_exports(cli, chat, form, read):
    result = cli("score", "-", "--only", "anger", "--format", form, stdin=chat.read_text())
    assert list(read(io.BytesIO(result.stdout_bytes))["score"]) == [4, 1]


def test_a_dry_run_counts_without_showing_the_judge_the_text(cli, chat, server):
    seen = []
    server.edit = lambda choice, request: seen.append(server.decode(request["prompt"][0])) or choice
    [cost] = lines(cli("score", chat, "--only", "anger,joy", "--dry-run", "--format", "jsonl"))
    assert (cost["turns"], cost["questions"]) == (2, 4)
    assert cost["tokens"] > 40
    assert cost["seconds"] is not None
    assert not any("refund" in prompt for prompt in seen)


def test_the_python_api_gives_rows_for_pandas(server):
    frame = pandas.DataFrame(facetscore.score(MESSAGES, only=["anger"]))
    assert frame[["turn", "facet", "score"]].to_numpy().tolist() == [[0, "anger", 4], [1, "anger", 1]]
    assert len({s.conversation_id for s in facetscore.score_many([MESSAGES] * 2, only=["joy"])}) == 2


def test_doctor_names_the_fix(cli, server):
    assert "facetscore calibrate" in cli("doctor").stdout
    server.model = "another"
    result = cli("doctor", "--json")
    [failed] = [finding for finding in json.loads(result.stdout) if finding["status"] == "failed"]
    assert "FACETSCORE_JUDGE_MODEL" in failed["detail"]
    assert result.exit_code == 1


def run(*words, **environment):
    command = [sys.executable, "-m", "facetscore", *map(str, words)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_a_judge_that_is_down_is_one_line_and_no_score(chat):
    result = run("score", chat, "--only", "joy", "--judge", "vllm", "--judge-url", "http://127.0.0.1:9")
    [line] = result.stderr.splitlines()
    assert "FACETSCORE_JUDGE_URL" in line
    assert (result.returncode, result.stdout) == (1, "")


def test_a_real_model_scores_offline_and_the_rerun_loads_no_torch(tmp_path):
    chat = tmp_path / "chat.txt"
    chat.write_text("User: Thank you so much, I am very grateful!\nUser: The bus is number 12.\n")
    words = ("score", chat, "--only", "gratitude", "--format", "jsonl", "--judge-model", SMALL_MODEL)
    first = run(*words, HF_HUB_OFFLINE="1")
    thanks, bus = lines(first)
    assert thanks["expected"] > bus["expected"]
    again = run(*words, PYTHONPROFILEIMPORTTIME="1")
    assert again.stdout == first.stdout
    assert "torch._C" not in again.stderr
