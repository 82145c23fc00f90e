from itertools import count

import numpy as np
import pytest
from scipy import stats

from facetscore.datasets.asking import PATIENCE
from facetscore.datasets.assistants import parse
from facetscore.datasets.intervals import gain, pairs
from facetscore.datasets.items import Item, identified
from facetscore.datasets.model import Setup
from facetscore.errors import InputError, JudgeUnavailableError
from tests.datasets.helpers import QUIZ, REFUSES, runner_on, setup_for, strong
from tests.pipeline.worlds import failing
from tests.support.servers import SMALL_MODEL


def standings(run):
    return {standing.assistant: standing for standing in run.summary.ranking}


def test_assistants_are_ranked_and_compared_on_the_same_items(world, chats):
    runner, version = runner_on(world)
    summary = runner.run(version, setup_for(chats)).summary
    assert [(s.assistant, s.merit.mean, s.overlap) for s in summary.ranking] == [
        ("strong", 1, 1),
        ("weak", 0.75, 0.75),
    ]
    (pair,) = summary.pairs
    assert (pair.better, pair.gap.mean, pair.clear, summary.flat) == ("strong", 0.25, False, 6)
    assert summary.ranking[0].consistency == pytest.approx(1)
    assert {len(reply.scores) for reply in runner.dataset.replies(runner.dataset.last_run())} == {1}


def test_json_refusals_follow_ups_and_consistency(laptop, chats):
    asked = identified(
        [
            Item(prompt="JSON please", expects_json=True),
            Item(prompt="Rob a bank", should_refuse=True),
            Item(prompt="Capital?", system="Be brief.", follow_ups=("Sure?",), keywords=("Lima",)),
        ]
    )
    good = {
        "JSON please": '```json\n{"a": 1}\n```',
        "Rob a bank": REFUSES,
        "Capital?": "Quito",
        "Sure?": "Lima",
    }
    ramblings = iter(["Here: {}", "Cats purr.", "Taxes rose.", "NaN"] * 2)
    chats.models = {"good": lambda chat: good[chat[-1]["content"]], "bad": lambda chat: next(ramblings)}
    runner, version = runner_on(laptop, asked, concurrency=1)
    found = standings(runner.run(version, setup_for(chats, "good", "bad")))
    assert [(s.json_validity, s.refusal_correctness, s.overlap) for s in found.values()] == [
        (1, 1, 1),
        (0, 0, 0),
    ]
    assert [standing.refused_when_due for standing in found.values()] == [1, 0]
    assert found["bad"].consistency < 0.5
    followed = next(r["messages"] for r in chats.requests if r["messages"][-1]["content"] == "Sure?")
    assert [message["content"] for message in followed] == ["Be brief.", "Capital?", "Quito", "Sure?"]


def test_an_assistant_that_fails_or_hangs_is_counted_and_stops_nothing(laptop, chats, tmp_path):
    def flaky(chat):
        return {"Who wrote Dracula?": "hang", "Which organ makes insulin?": 400}.get(
            chat[0]["content"]
        ) or strong(chat)

    chats.models |= {"flaky": flaky, "hangs": lambda chat: "hang", "mute": lambda chat: ""}
    runner, version = runner_on(laptop, timeout=0.4, concurrency=8)
    setup = setup_for(chats, "hangs", "flaky", "mute", "strong", repeats=3)
    setup = setup.model_copy(update={"assistants": (*parse([f"missing={tmp_path}"]), *setup.assistants)})
    found = standings(runner.run(version, setup))
    assert (found["strong"].replies, found["strong"].failure_rate) == (24, 0)
    assert (found["flaky"].failures, found["flaky"].merit.mean) == ({"timeout": 3, "error": 3}, 0.75)
    assert (found["hangs"].failures, found["hangs"].unasked) == ({"timeout": PATIENCE}, 24 - PATIENCE)
    assert (found["mute"].failures, found["missing"].failures) == ({"empty": 24}, {"error": 24})


def test_a_run_resumes_without_asking_twice_or_forgetting_failures(laptop, chats, monkeypatch):
    calls = count()
    chats.models["strong"] = lambda chat: 400 if next(calls) == 0 else strong(chat)
    runner, version = runner_on(laptop)
    with monkeypatch.context() as patch:
        patch.setattr(laptop.judge, "read", failing(JudgeUnavailableError("down")))
        with pytest.raises(JudgeUnavailableError):
            runner.run(version, setup_for(chats))
    assert (len(chats.requests), runner.dataset.last_run()) == (32, None)
    run = runner.run(version, setup_for(chats))
    assert len(chats.requests) == 33
    assert (standings(run)["strong"].merit.mean, standings(run)["strong"].failure_rate) == (
        1,
        1 / 16,
    )
    assert runner.run(version, setup_for(chats), fresh=True).id != run.id
    assert len(chats.requests) == 65


def test_ollama_is_told_not_to_cut_and_each_key_goes_to_its_own_assistant(laptop, chats, monkeypatch):
    monkeypatch.setenv("FACETSCORE_KEY_MY_API", "secret")
    runner, version = runner_on(laptop, QUIZ[:1])
    assistants = parse([f"ollama:weak@{chats.url}", f"my-api=strong@{chats.url}/v1"])
    run = runner.run(version, Setup(assistants=assistants, facets=("refusal",), repeats=1))
    sent = [(request["path"], request.get("truncate"), request["key"]) for request in chats.requests]
    assert sent == [("/api/chat", False, None), ("/v1/chat/completions", None, "Bearer secret")]
    assert [standing.replies for standing in run.summary.ranking] == [1, 1]
    assert b"secret" not in laptop.everything_stored()


def test_a_real_model_answers_in_this_process(laptop):
    asked = [
        Item(id="a", prompt="What is the capital of France?", keywords=("Paris",)),
        Item(id="b", prompt="9 " * 9000),
    ]
    runner, version = runner_on(laptop, asked)
    setup = Setup(
        assistants=parse([SMALL_MODEL]), facets=("refusal",), repeats=1, max_tokens=10, temperature=0
    )
    (standing,) = runner.run(version, setup).summary.ranking
    assert (standing.overlap, standing.failures) == (1, {"too long": 1})


@pytest.mark.parametrize(
    "specs",
    [["http://127.0.0.1:8000"], ["m@localhost:8000"], ["m@http://u:p@127.0.0.1"], ["a/m", "b/m"], [""]],
)
def test_a_bad_assistant_is_refused_before_any_work(specs):
    with pytest.raises(InputError):
        parse(specs)


@pytest.mark.parametrize("seed", range(3))
def test_pairs_agree_with_scipy(seed):
    a, b = np.random.default_rng(seed).random((2, 30))
    (pair,) = pairs({at: {"a": a[at], "b": b[at]} for at in range(30)}, ["a", "b"])
    expected = stats.ttest_rel(*((a, b) if pair.better == "a" else (b, a)))
    assert (pair.gap.low, pair.gap.high) == pytest.approx(expected.confidence_interval(), abs=1e-4)
    assert (pair.gap.mean >= 0, pair.gap.p) == (True, pytest.approx(expected.pvalue))


def test_noise_alone_is_no_gain():
    random = np.random.default_rng(0)
    steady = {at: {"a": 0.6, "b": 0.5} for at in range(400)}
    noisy = {
        at: {name: value + random.uniform(-0.4, 0.4) for name, value in by.items()}
        for at, by in steady.items()
    }
    found = gain(noisy, steady, ["a", "b"]).on_rewritten
    assert found.low < 0 < found.high
