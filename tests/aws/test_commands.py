import json

import pytest
from typer.testing import CliRunner

from facetscore.cli.main import app
from facetscore.errors import FacetscoreError
from facetscore.pipeline.keys import find_key
from tests.pipeline.worlds import ANGRY, chat, lines
from tests.support.judge_server import JudgeServer


def run(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logs" / "march").mkdir(parents=True)
    (tmp_path / "logs/march/a.jsonl").write_text(lines(chat("1", ANGRY), chat("2\x1b[2J", "Fine.")))
    return tmp_path / "logs"


def test_a_folder_is_uploaded_followed_read_and_deleted(cloud, folder):
    run("upload", folder)
    cloud.drain()
    shown = run("status")
    assert "complete  uploads/logs/march/a.jsonl  (conversations: 2 complete)" in shown
    assert "\x1b" not in shown
    report = json.loads(run("status", "1", "--source", "logs/march/a.jsonl", "--json"))
    (summary,) = report["conversations"]
    assert len(run("results", summary["key"]).splitlines()) == summary["scored"]
    assert (
        len(run("results", "logs/march/a.jsonl", "--format", "csv").splitlines()) == 2 * summary["scored"] + 1
    )
    assert json.loads(run("results", "--where", "anger>=4"))["conversation_id"] == "1"
    assert run("results", "--where", "anger>=4", "--since", "2999-01-01") == run("status", "--failed") == ""
    assert run("redrive") == "queued again: 0 conversations, 0 files\n"
    assert "still in 'uploads/logs/march/a.jsonl'" in run("delete", summary["key"])
    assert "still in" not in run("delete", summary["key"], "--uploads")
    assert cloud.store.blobs.keys("uploads/") == []


def test_keys_are_created_listed_and_revoked(cloud):
    key = run("keys", "create", "crm", "--scope", "Ingest, read").strip()
    assert find_key(cloud.store.keys, key).scopes == ["ingest", "read"]
    run("keys", "revoke", run("keys", "list").split()[0])
    assert find_key(cloud.store.keys, key) is None
    assert "revoked" in run("keys", "list")


def test_mistakes_name_their_fix(cloud, folder):
    (folder / "a.jsonl").write_text("")
    for arguments, words in [
        (["status", "--stack", "other"], "no facetscore stack 'other'"),
        (["delete", "nobody"], "an id with --source"),
        (["keys", "create", "me", "--scope", "write"], "choose from ingest, read, review, admin"),
        (["upload", folder / "a.jsonl", folder / "march/a.jsonl"], "would both be uploads/a.jsonl"),
        (["upload", folder, "--facets", "add"], "one facet CSV"),
    ]:
        with pytest.raises(FacetscoreError, match=words):
            run(*arguments)


def test_the_same_commands_work_with_no_aws(few_facets, folder, tmp_path, monkeypatch):
    (folder / "bad.json").write_text("{")
    with JudgeServer() as judge:
        for name, value in (
            few_facets[0] | {"home": tmp_path, "judge": "vllm", "judge_url": judge.url}
        ).items():
            monkeypatch.setenv(f"FACETSCORE_{name.upper()}", str(value))
        shown = run("upload", folder, "--source", "crm", "--local", code=1)
        assert "failed    uploads/source=crm/logs/bad.json" in shown
        assert "(conversations: 2 complete)" in shown
        run("score", folder / "march", "--only", "anger")
    assert "I am full" in run("results", "1", "--source", "crm", "--local")
    run("delete", "1", "--source", "crm", "--local", "--uploads")
    kept = (file for file in tmp_path.rglob("*") if file.is_file() and folder not in file.parents)
    assert not any(b"I am full" in file.read_bytes() for file in kept)
