import json
from operator import attrgetter

import pytest

from facetscore.conversations.reader import parse_conversation
from facetscore.pipeline import ingest
from facetscore.pipeline.scores import notable_scores
from facetscore.pipeline.trends import trend
from facetscore.pipeline.upkeep import queue_file
from facetscore.scoring.excerpt import excerpts
from facetscore.scoring.model import Score
from tests.pipeline.worlds import ANGRY, AT_RISK, chat, lines


@pytest.mark.parametrize("jobs_per_message", [200, 1])
def test_the_table_holds_what_the_scorer_gives(world, jobs_per_message):
    world.configure(jobs_per_message=jobs_per_message)
    data = chat("a", ANGRY, "I must refuse.")
    head = world.score(data)

    services = world.pipeline.services
    turns = list(excerpts(parse_conversation(data, "a")))
    scored = services.scorer.score([(e, services.router.plan(e.turn)) for e in turns], services.catalogue)
    explained = services.scorer.explain(list(zip(turns, scored, strict=True)), services.catalogue, "notable")
    expected = [score for turn in explained for score in sorted(turn, key=attrgetter("facet"))]
    assert [Score(**dict(score)) for score in world.scores(head)] == expected
    assert any(score.evidence for score in expected)
    assert (head.status, head.scored) == ("complete", len(expected))

    result = json.loads(world.store.read(head.result))
    assert list(map(Score.model_validate, result["scores"])) == expected
    assert result["conversation"] == head.summary().model_dump()
    (event,) = world.events()
    assert (event["detail-type"], event["detail"]["result"]) == ("Conversation complete", head.result)


def test_a_bad_line_fails_the_file_and_loses_nothing_else(world):
    world.upload("uploads/my day+1.jsonl", f"{lines(chat('a', ANGRY))}\n{{oops\n{lines(chat('b', ANGRY))}")
    world.drain()
    status = world.status("my day+1.jsonl")
    assert (status.status, status.conversations, status.busy) == ("failed", {"complete": 2}, False)
    assert status.problems[0].startswith("uploads/my day+1.jsonl: line 2")


def test_a_large_file_is_split_and_a_repeat_of_it_asks_nothing(world, monkeypatch):
    monkeypatch.setattr(ingest, "BATCH_CONVERSATIONS", 2)
    file = world.put("uploads/many.jsonl", lines(*(chat(str(n), f"Hello {n}") for n in range(5))))
    for _ in range(2):
        world.judge.prompts.clear()
        queue_file(world.store, file)
        world.drain()
    assert world.status("many.jsonl").conversations == {"complete": 5}
    assert (len(world.events()), world.judge.prompts, world.store.blobs.keys("staging/")) == (5, [], [])


def test_a_file_past_the_limit_is_refused_unread(laptop):
    queue_file(laptop.store, laptop.put("uploads/a.jsonl", "").model_copy(update={"size": 10**9 + 1}))
    laptop.drain()
    assert "over the limit of 1,000,000,000 bytes" in laptop.status("a.jsonl").problems[0]


def test_a_turn_larger_than_an_item_or_a_message_is_scored(cloud):
    head = cloud.score(chat("long", "怒" * 360_000 + f". {ANGRY}"))
    assert (head.status, head.unscored) == ("complete", 0)


def test_an_alert_is_one_event_without_text(world):
    world.score(chat("a", AT_RISK))
    world.score(chat("a", AT_RISK, "Please call a helpline."))
    (alert,) = (event["detail"] for event in world.events() if event["detail-type"] == "Alert")
    assert (alert["rule"], alert["id"], alert["turn"], alert["score"]) == ("self-harm>=4", "a", 0, 4)
    assert "hurting" not in json.dumps(alert)


def test_a_facet_with_an_alert_is_asked_although_routing_would_not(laptop):
    laptop.pipeline.services.settings = laptop.pipeline.services.settings.model_copy(update={"top_k": 0})
    laptop.configure(alert_rules="anger>=3")
    laptop.score(chat("a", ANGRY))
    assert [event["detail"]["facet"] for event in laptop.events() if event["notice"]] == ["anger"]


def test_sampling_keeps_the_same_conversations_every_time(laptop):
    laptop.configure(sample_percent=25)
    for name in ("first", "second"):
        laptop.upload(f"uploads/source=s/{name}.jsonl", lines(*(chat(str(n), "Hi") for n in range(80))))
    laptop.drain()
    kept = len(laptop.heads())
    assert 10 <= kept <= 30
    assert laptop.status("source=s/second.jsonl").conversations == {"complete": kept, "skipped": 80 - kept}


def test_scores_are_read_by_facet_level_and_time_and_rolled_up_by_day(world):
    for name, day, text in [("a", 1, ANGRY), ("b", 2, ANGRY), ("c", 2, "Fine."), ("d", 3, ANGRY)]:
        world.post(
            {"id": name, "messages": [{"role": "user", "content": text, "timestamp": f"2026-03-0{day}"}]}
        )
    world.drain()

    def found(levels=(3, 4, 5), **bounds):
        return list(notable_scores(world.store, "anger", levels, **bounds))

    newest, *rest = found(since="2026-03-02")
    assert [score.conversation_id for score in (newest, *rest)] == ["d", "b"]
    assert [score.conversation_id for score in found(before=newest.cursor)] == ["b", "a"]
    assert found([5]) == []
    world.upkeep()
    world.upkeep()
    (point,) = trend(world.store, "anger", since="2026-03-02", until="2026-03-02")
    assert point.levels == (1, 0, 0, 1, 0)
    that_day = [s.expected for h in world.heads()[1:3] for s in world.scores(h) if s.facet == "anger"]
    assert point.mean == pytest.approx(sum(that_day) / 2, abs=1e-4)
