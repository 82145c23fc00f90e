import pytest
import time_machine

from facetscore.errors import NotFoundError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.conversations import get_head
from facetscore.pipeline.erasure import delete
from facetscore.pipeline.intake import named_key
from facetscore.pipeline.trends import trend
from facetscore.pipeline.upkeep import queue_file
from facetscore.storage.ports import Record
from tests.pipeline.worlds import ANGRY, chat, lines

MARKER = "Zq7marker"
SECRET = f"{MARKER} {ANGRY}"


def test_nothing_of_a_deleted_conversation_is_left_in_any_store(world):
    world.upload("uploads/source=s/own.json", lines(chat("a", SECRET, metadata={"note": MARKER})))
    world.drain()
    world.score(chat("a", SECRET, "Sorry."), "s")
    world.upload("uploads/source=s/shared.jsonl", lines(chat("a", f"{SECRET} Edited."), chat("b", "Fine.")))
    world.drain()
    key = named_key("s", "a")
    world.store.records.put_all([Record(*layout.address(key, "review", 1, 0, "anger"), {"note": MARKER})])
    world.upkeep()
    assert world.everything_stored().count(MARKER.encode()) > 6

    (shared,) = delete(world.store, key)
    assert shared.file.key == "uploads/source=s/shared.jsonl"
    assert world.everything_stored().count(MARKER.encode()) == 1
    assert delete(world.store, key, shared_uploads=True) == []
    assert MARKER.encode() not in world.everything_stored()

    world.upkeep()
    assert [(head.id, head.status) for head in world.heads()] == [("b", "complete")]
    assert [point.levels for point in trend(world.store, "anger")] == [(1, 0, 0, 0, 0)]
    with pytest.raises(NotFoundError, match="was deleted"):
        get_head(world.store, key)


def test_an_answer_that_comes_after_the_deletion_is_not_kept(world):
    key = world.post(chat("a", SECRET)).key
    write = world.judge.write
    world.judge.write = lambda *given, **named: (delete(world.store, key), write(*given, **named))[1]
    world.drain()
    assert world.store.head(key).status == "deleted"
    assert MARKER.encode() not in world.everything_stored()


def test_a_late_upload_does_not_bring_it_back_but_a_new_one_does(laptop):
    late = laptop.put("uploads/source=s/late.jsonl", lines(chat("a", SECRET, "More.")))
    key = laptop.score(chat("a", SECRET), "s").key
    delete(laptop.store, key)
    queue_file(laptop.store, late)
    laptop.drain()
    assert laptop.heads() == []
    assert laptop.score(chat("a", "A fresh start."), "s").status == "complete"


def test_nothing_expires_unless_a_retention_period_is_set(world):
    world.upload("uploads/old.jsonl", lines(chat("a", SECRET), chat("b", SECRET)))
    world.drain()
    with time_machine.travel(now(days=31)):
        world.score(chat("recent", "Hello"))
        world.upkeep()
        assert len(world.heads()) == 3
        world.configure(retention_days=30)
        world.upkeep()
        assert [head.id for head in world.heads()] == ["recent"]
        assert MARKER.encode() not in world.everything_stored()
