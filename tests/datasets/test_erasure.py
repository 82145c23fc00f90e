import pytest

from facetscore.datasets.cycling import cycle
from facetscore.datasets.mining import from_scores
from facetscore.datasets.saving import save
from facetscore.datasets.shelf import Dataset, latest_versions
from facetscore.errors import InputError
from facetscore.pipeline.erasure import delete
from facetscore.reporting.rules import Rule
from tests.datasets.helpers import QUIZ, REFUSES, rewrites, runner_on, setup_for
from tests.pipeline.worlds import chat

PRIVATE = "zanzibar thing maybe"


def mined(world):
    head = world.score(chat("a", "Hello, I live in Zanzibar.", "Hi.", PRIVATE, REFUSES))
    world.score(chat("b", "Good morning", "Good morning to you."))
    (item,) = from_scores(world.store, world.pipeline.services.catalogue, Rule.parse_all("refusal>=3"), 5)
    return head, item


def test_deleting_a_conversation_erases_its_items_rewrites_and_replies(world, chats, embedder):
    head, item = mined(world)
    assert (item.prompt, len(item.history), item.facets) == (PRIVATE, 2, ("refusal",))
    chats.models["echo"] = lambda messages: messages[-1]["content"]
    rewrites(world.judge, lambda prompt: prompt.replace(PRIVATE, "Tell me one thing about Zanzibar."))
    runner, _ = runner_on(world, [*QUIZ[:2], item])
    assert cycle(runner, setup_for(chats, "strong", "echo", repeats=1)).adopted == 1

    delete(world.store, head.key)
    assert b"zanzibar" not in world.everything_stored().lower()
    assert [list(runner.items(version).values()) for version in runner.dataset.versions()] == [QUIZ[:2]] * 2
    # Nor does an exported copy bring it back.
    assert save(Dataset(world.store, "again"), [QUIZ[0], item], embedder).count == 1
    assert b"zanzibar" not in world.everything_stored().lower()


def test_a_deletion_during_a_run_is_not_undone_by_the_run(laptop, chats):
    head, item = mined(laptop)
    chats.models["echo"] = lambda messages: delete(laptop.store, head.key) or messages[-1]["content"]
    runner, version = runner_on(laptop, [item])
    runner.run(version, setup_for(chats, "echo", repeats=1))
    assert b"zanzibar" not in laptop.everything_stored().lower()


def test_an_item_is_not_stored_where_its_deletion_could_not_reach(laptop, cloud, embedder):
    with pytest.raises(InputError, match="another store"):
        save(Dataset(cloud.store, "copy"), [mined(laptop)[1]], embedder)


def test_deleting_a_dataset_leaves_nothing_of_it(world, chats):
    runner, version = runner_on(world, [*QUIZ, mined(world)[1]])
    runner.run(version, setup_for(chats, repeats=1))
    runner.dataset.delete()
    assert list(latest_versions(world.store)) == []
    assert not any(word in world.everything_stored() for word in (b"Dracula", b"quiz"))
