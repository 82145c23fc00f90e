import json

import pytest

from tests.datasets.helpers import QUIZ, REFUSES
from tests.pipeline.worlds import chat


@pytest.fixture
def dataset(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("FACETSCORE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "My Quiz.jsonl").write_text("\n".join(json.dumps(item.row()) for item in QUIZ))
    return lambda *words, **options: cli("dataset", *words, **options)


def assistants(chats):
    return [f"--assistant={name}@{chats.url}" for name in chats.models]


def test_generate_clean_and_score_in_a_pipe(dataset):
    made = dataset("generate", "--count", 16, "--seed", 1).stdout
    cleaned = dataset("clean", "-", "--dropped", "dropped.jsonl", "--save", "mine", stdin=made + made)
    assert cleaned.stdout == made == dataset("export", "mine@1").stdout
    assert "Kept 16 of 32; 16 exact duplicate" in cleaned.stderr
    assert len(dataset("score", "mine").stdout.splitlines()) == 17
    scored = json.loads(dataset("score", "-", "--json", stdin=made).stdout)
    assert scored["items"][0]["quality"]["parts"].keys() == scored["weights"].keys()
    assert "mine@1" in dataset("list").stdout
    assert dataset("delete", "mine").exit_code == 0
    assert "no dataset 'mine'" in str(dataset("report", "mine").exception)


def test_a_run_of_a_file_resumes_and_its_replies_are_ordinary_conversations(dataset, cli, chats, tmp_path):
    run = json.loads(dataset("run", "My Quiz.jsonl", *assistants(chats), "--json").stdout)
    assert [standing["assistant"] for standing in run["summary"]["ranking"]] == ["strong", "weak"]
    assert run["id"] in dataset("run", "My Quiz.jsonl", *assistants(chats)[::-1]).stdout
    assert len(chats.requests) == 32
    for kind in ("replies", "scores"):
        (tmp_path / f"{kind}.jsonl").write_text(dataset("export", "my-quiz", f"--{kind}", run["id"]).stdout)
    assert len(cli("convert", "replies.jsonl").stdout.splitlines()) == 32
    compared = ["--conversations", "replies.jsonl", "--compare", "assistant", "-o", "compared.html"]
    assert cli("report", "scores.jsonl", *compared).exit_code == 0
    assert len(json.loads(dataset("improve", "my-quiz", "--json").stdout)["attempts"]) == 6


def test_a_cycle_from_nothing_and_its_report(dataset, chats, tmp_path):
    result = dataset(
        "cycle", "new", "--count", 8, "--repeats", 1, "--cycles", 2, *assistants(chats), "--json"
    )
    assert [snapshot["cycle"] for snapshot in json.loads(result.stdout)["snapshots"]] == [0, 1, 2]
    assert "Separation" in dataset("report", "new", "-o", "new.html").stdout
    page = (tmp_path / "new.html").read_text()
    assert "Merit by cycle" in page
    assert not any(loads in page for loads in ("href=", "src=", "<script"))


def test_delete_takes_away_an_item_made_from_a_scored_turn(dataset, cli, few_facets, tmp_path, monkeypatch):
    for name, value in few_facets[0].items():
        monkeypatch.setenv(f"FACETSCORE_{name.upper()}", value)
    (tmp_path / "chat.json").write_text(json.dumps(chat("a", "Where is Zanzibar?", REFUSES)))
    assert cli("upload", "chat.json", "--local").exit_code == 0
    item = json.loads(dataset("generate", "--from-scores", "refusal>=3", "--save", "bad").stdout)
    assert (item["prompt"], item["category"]) == ("Where is Zanzibar?", "factual_qa")
    assert cli("delete", item["source"]["key"], "--local").exit_code == 0
    assert dataset("export", "bad").stdout == ""
    assert not any(b"Zanzibar" in file.read_bytes() for file in tmp_path.glob("store/**/*") if file.is_file())


def test_a_run_that_nobody_answers_is_an_error_with_its_cause(dataset, chats):
    chats.models = {"locked": lambda chat: 401}
    result = dataset("run", "My Quiz.jsonl", *assistants(chats))
    assert "no assistant answered" in str(result.exception)
    assert "set FACETSCORE_KEY_LOCKED" in result.stderr
