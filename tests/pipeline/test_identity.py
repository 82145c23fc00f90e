import pytest

from facetscore.conversations.model import Conversation, Turn
from facetscore.pipeline import layout
from facetscore.pipeline.intake import submit
from facetscore.pipeline.scores import conversation_scores, notable_scores
from facetscore.pipeline.trends import trend
from facetscore.pipeline.upkeep import queue_file
from facetscore.storage.ports import Record
from tests.conversations.helpers import bedrock
from tests.pipeline.worlds import ANGRY, chat, lines


def test_two_files_may_use_the_same_id_unless_they_share_a_source(laptop):
    for key in ("a.jsonl", "b.jsonl", "source=crm/c.jsonl", "source=crm/d.jsonl"):
        laptop.upload(f"uploads/{key}", lines(chat("1", f"From {key}")))
    laptop.drain()
    found = [(head.source, head.version) for head in laptop.heads()]
    assert found == [("crm", 2), ("uploads/a.jsonl", 1), ("uploads/b.jsonl", 1)]


def test_a_globally_unique_id_needs_no_source(laptop):
    conversation = Conversation(id="uuid", turns=(Turn(role="user", content="Hi"),), id_scope="global")
    assert len({submit(laptop.pipeline, conversation, source).key for source in "ab"}) == 1


def test_an_id_made_from_a_position_displaces_nothing(laptop):
    for text in ("Monday", "Tuesday", "Monday"):
        laptop.upload("uploads/today.jsonl", lines(chat(None, text)))
        laptop.drain()
    assert [(head.id, head.version) for head in laptop.heads()] == [("today-1", 1)] * 2


OPENING = ("What can you do for me?", "I can track parcels, arrange returns and answer questions.")


def logged(said, second):
    *sent, reply = chat(None, *said)["messages"]
    return lines(bedrock({"messages": sent}, reply, second))


@pytest.mark.parametrize("folder", ["uploads", "uploads/source=bedrock"])
def test_logs_without_a_session_are_kept_apart_however_alike_they_open(laptop, folder):
    talks = [OPENING, OPENING, (*OPENING, "Track it", "Sent"), (*OPENING, "Return it", "Done")]
    for number, talk in enumerate(talks):
        laptop.upload(f"{folder}/{number}.jsonl", logged(talk, number))
        laptop.drain()
    stored = [laptop.store.conversation(head) for head in laptop.heads()]
    assert sorted(tuple(turn.content for turn in found.turns) for found in stored) == sorted(talks)


def test_a_logged_conversation_in_two_overlapping_files_is_stored_once(laptop):
    for key in ("monday.jsonl", "week.jsonl"):
        laptop.upload(f"uploads/{key}", logged(OPENING, 0))
        laptop.drain()
    assert [head.version for head in laptop.heads()] == [1]


def test_only_new_turns_are_scored(world):
    before = world.scores(world.score(chat("a", ANGRY)))
    world.judge.prompts.clear()
    head = world.score(chat("a", ANGRY, "Sorry to hear it."))
    assert (head.version, head.turns, head.status) == (1, 2, "complete")
    assert all("Sorry to hear it." in prompt.text for prompt in world.judge.prompts)
    assert world.scores(head)[: len(before)] == before
    assert head.scored > len(before)


def test_a_repeat_of_an_earlier_post_does_not_shorten_it(laptop):
    head = laptop.score(chat("a", "Hi", "Hello"))
    assert laptop.score(chat("a", "Hi")).summary() == head.summary()


def test_an_edit_is_a_new_version_and_the_old_one_keeps_its_scores_and_reviews(world):
    old = world.score(chat("a", ANGRY))
    review = Record(*layout.address(old.key, "review", 1, 0, "anger"), {"score": 5})
    world.store.records.put_all([review])
    world.upkeep()
    new = world.score(chat("a", "All is well."))
    world.upkeep()
    assert (new.key, new.version) == (old.key, 2)
    assert len(list(conversation_scores(world.store, old.key, 1))) == old.scored
    assert world.store.records.get(*review.address) == review
    assert list(notable_scores(world.store, "anger", range(1, 6))) == []
    assert [point.levels for point in trend(world.store, "anger")] == [(1, 0, 0, 0, 0)]


def test_an_older_upload_that_arrives_late_displaces_nothing(laptop):
    texts = ("first", "second", "first")
    first, second, third = (
        laptop.put(f"uploads/source=s/{n}.jsonl", lines(chat("a", text))) for n, text in enumerate(texts)
    )
    for file in (first, third, second):
        queue_file(laptop.store, file)
        laptop.drain()
    (head,) = laptop.heads()
    assert (head.version, laptop.store.conversation(head).turns[0].content) == (1, "first")
