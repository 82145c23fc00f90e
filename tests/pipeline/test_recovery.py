import json

import pytest
import time_machine

from facetscore.errors import JudgeUnavailableError
from facetscore.judging.probabilities import from_logprobs
from facetscore.pipeline.clock import now
from facetscore.pipeline.jobs import RouteJob
from facetscore.pipeline.upkeep import BACKLOG, redrive
from tests.pipeline.worlds import ANGRY, chat, failing, lines


def test_the_sweep_queues_again_work_whose_messages_were_lost(world):
    key = world.post(chat("a", ANGRY)).key
    world.lose_messages()
    assert "Stalled" not in world.upkeep()
    with time_machine.travel(now(hours=3)):
        assert world.upkeep().count("Stalled") == 1
        assert "Stalled" not in world.upkeep()
        world.drain()
    assert world.store.head(key).status == "complete"


def test_work_behind_a_backlog_is_not_stalled(laptop):
    head = laptop.post(chat("a", ANGRY))
    laptop.store.send("live_route", [RouteJob(key=head.key, version=1, start=0, stop=1)] * BACKLOG, "")
    with time_machine.travel(now(hours=3)):
        assert laptop.upkeep() == []


def test_work_that_never_moves_ends_failed(laptop):
    key = laptop.post(chat("a", ANGRY)).key
    for day in range(1, 11):
        with time_machine.travel(now(days=day)):
            laptop.lose_messages()
            laptop.upkeep()
    head = laptop.store.head(key)
    assert (head.status, head.error) == ("failed", "it made no progress for five days")


def test_an_uploads_turns_are_asked_together_and_one_at_fault_fails_alone(laptop):
    read, most = laptop.judge.read, [0]

    def reading(prompts, labels):
        if any("poison" in prompt.text for prompt in prompts):
            raise ValueError
        most.append(len({prompt.text for prompt in prompts}))
        return read(prompts, labels)

    laptop.judge.read = reading
    laptop.upload("uploads/a.jsonl", lines(*(chat(name, f"{ANGRY} {name}", "Sorry.") for name in "abc")))
    assert laptop.pipeline.take_in() == len(list(laptop.pipeline.draining())) == max(most) == 6
    laptop.upload("uploads/b.jsonl", lines(chat("d", "poison"), chat("e", f"{ANGRY} a", "Sorry.")))
    laptop.drain()
    a, *_, d, e = laptop.heads()
    assert (d.status, e.status) == ("failed", "complete")
    together, alone = ([(s.turn, s.facet, s.distribution) for s in laptop.scores(head)] for head in (a, e))
    assert together == alone


def test_a_judge_that_is_down_leaves_work_pending_and_says_why(laptop):
    laptop.judge.read = failing(JudgeUnavailableError("start it"))
    laptop.upload("uploads/a.jsonl", lines(chat("a", ANGRY)))
    with pytest.raises(JudgeUnavailableError):
        laptop.drain()
    (head,) = laptop.heads()
    key = head.key
    assert laptop.status("a.jsonl").waiting == "start it"
    assert (head.status, head.error, laptop.scores(head)) == ("pending", "start it", [])
    del laptop.judge.read
    laptop.lose_messages()  # as when the process ends
    laptop.pipeline.resume()
    laptop.drain()
    assert laptop.store.head(key).model_dump(include={"status", "error"}) == {
        "status": "complete",
        "error": None,
    }


def test_a_turn_that_keeps_failing_fails_its_conversation_until_a_redrive(laptop):
    read = laptop.judge.read
    laptop.judge.read = lambda prompts, labels: (
        1 / 0 if "poison" in prompts[0].text else read(prompts, labels)
    )
    head = laptop.score(chat("a", ANGRY, "poison"))
    assert head.status == "failed"
    assert {score["turn"] for score in json.loads(laptop.store.read(head.result))["scores"]} == {0}
    del laptop.judge.read
    assert redrive(laptop.store) == (1, 0)
    laptop.drain()
    assert [e["detail-type"] for e in laptop.events()] == ["Conversation failed", "Conversation complete"]


def test_a_file_that_keeps_failing_is_read_after_a_redrive(laptop, monkeypatch):
    laptop.upload("uploads/a.jsonl", lines(chat("a", ANGRY)))
    with monkeypatch.context() as patch:
        patch.setattr(laptop.store.blobs, "open", failing(OSError()))
        laptop.drain()
    assert laptop.status("a.jsonl").model_dump(include={"status", "busy"}) == {
        "status": "failed",
        "busy": False,
    }
    assert redrive(laptop.store) == (0, 1)
    laptop.drain()
    assert laptop.status("a.jsonl").status == "complete"


def test_a_slow_worker_does_not_leave_its_result_over_a_newer_one(laptop, monkeypatch):
    put = laptop.store.blobs.put

    def overtaken(key, data, **named):
        if key.startswith("results/"):
            monkeypatch.undo()
            laptop.score(chat("a", ANGRY, "Sorry."))
        return put(key, data, **named)

    monkeypatch.setattr(laptop.store.blobs, "put", overtaken)
    head = laptop.score(chat("a", ANGRY))
    assert json.loads(laptop.store.read(head.result))["conversation"] == head.summary().model_dump()
    assert [event["detail"]["turns"] for event in laptop.events()] == [2]


def test_answers_that_cannot_be_read_are_counted_with_their_reason(laptop):
    laptop.score(chat("first", "The judge is probed while it still makes sense."))
    laptop.judge.read = lambda prompts, labels: [from_logprobs([("Hmm", 0.0)], labels) for _ in prompts]
    head = laptop.score(chat("a", ANGRY))
    assert (head.status, head.scored) == ("complete", 0)
    assert list(head.reasons.values()) == [head.unscored] == [len(laptop.scores(head))]
