import json

import pytest

import facetscore
from facetscore.bootstrap import Services
from facetscore.errors import FacetscoreError
from facetscore.settings import load_settings
from tests.aws.test_commands import run
from tests.pipeline.worlds import chat
from tests.prompts import cast
from tests.prompts.cast import BETTER, BLIND, MISSED
from tests.support.judge_server import JudgeServer


@pytest.fixture(autouse=True)
def machine(few_facets, auditor, tmp_path, monkeypatch):
    with JudgeServer() as judge:
        models = {"judge": "vllm", "judge_url": judge.url, "auditor_url": auditor.server.url}
        for name, value in (few_facets[0] | models | {"home": tmp_path, "auditor_model": "large"}).items():
            monkeypatch.setenv(f"FACETSCORE_{name.upper()}", str(value))
        yield


def prompts(*arguments, code=0):
    return json.loads(run("prompts", *arguments, "--json", code=code))


def test_a_promotion_reaches_the_command_and_the_python_api_until_it_is_rolled_back(tmp_path):
    (file := tmp_path / "chat.json").write_text(json.dumps(chat("a", MISSED.format(1), "Sorry.")))
    labels = cast.labels(tmp_path)

    def scored():
        return run("score", file, "--only", "anger", "--format", "jsonl")

    def level():
        return facetscore.score(json.loads(file.read_text()), only="anger")[0]["score"]

    before = scored()
    assert (level(), "registry" in before) == (1, False)
    better = prompts("optimize", "Anger", labels)["active"]
    assert (level(), f'"registry":"facet={better}"' in scored()) == (4, True)
    assert "Summary: Notable scores in 1 of 2 scored turns." in run("score", file, "--only", "anger")

    blind = run("prompts", "add", "anger", BLIND).strip()
    assert prompts("promote", blind, labels, code=3)["active"] == better
    assert prompts("promote", blind, "--force")["active"] == blind
    assert "rolled back" in run("prompts", "evaluate", labels)
    assert level() == 4
    assert prompts("rollback", "anger")["active"] == "standard"
    assert (level(), scored()) == (1, before)

    actions = [made["action"] for made in prompts("report", "--role", "anger")["decisions"]]
    assert actions[-4:] == ["refused", "forced", "rolled back", "rolled back"]
    assert {(e["state"], e["parent"]) for e in prompts("list") if e["text"] == BETTER} == {
        ("retired", "standard")
    }
    assert "the gate was skipped" in run("prompts", "report")


def test_calibrating_under_other_prompts_leaves_the_standard_calibration_for_a_rollback(tmp_path):
    def curve():
        services = Services(load_settings())
        return services.scorer.calibration.curve(services.catalogue["anger"])

    labels = cast.labels(tmp_path)
    run("calibrate", labels)
    standard = curve()
    for role, text in (("anger", BETTER), ("screen", "Be fair.")):
        run("prompts", "promote", run("prompts", "add", role, text).strip(), "--force")
        assert not curve()[1]
        run("calibrate", labels)
        assert curve()[1]
        assert curve() != standard
    for role in ("screen", "anger"):
        run("prompts", "rollback", role)
    assert curve() == standard


def test_a_stacks_prompts_are_its_own_until_they_are_pulled(cloud):
    run("prompts", "promote", run("prompts", "add", "grade", "Only here.").strip(), "--force")
    version = run("prompts", "add", "anger", BETTER, "--stack", "facetscore").strip()
    run("prompts", "promote", version, "--force", "--stack", "facetscore")
    assert version not in run("prompts", "list")
    cloud.score(chat("a", "Hi"))
    with pytest.raises(FacetscoreError, match="the stack's judge is scripted"):
        run("prompts", "evaluate", "--stack", "facetscore")
    run("prompts", "pull")
    assert {entry["version"] for entry in prompts("list") if entry["state"] == "active"} == {
        "standard",
        version,
    }


def test_simulate_prints_what_sizes_a_sample():
    small, large = (prompts("simulate", "--rounds", 100, "--pairs", pairs) for pairs in (20, 80))
    assert small["power"] < 0.7 < 0.95 < large["power"]
    assert {"false_promotion", "power"} < small["margin_only"].keys()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["add", "angry", "Is it?"], "no role 'angry'"),
        (["add", "screen", " "], "empty"),
        (["add", "screen", "x" * 2001], "over the limit"),
        (["promote", "nothing"], "no prompt version"),
        (["rollback", "screen"], "nothing to roll back"),
        (["evaluate"], "nothing was stored"),
        (["optimize", "anger", "missing.csv"], "No such file"),
        (["optimize", "anger", "--pairs", "19"], "greater than or equal to 20"),
    ],
)
def test_mistakes_name_their_fix(arguments, words):
    with pytest.raises(FacetscoreError, match=words):
        run("prompts", *arguments)
