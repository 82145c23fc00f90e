import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from facetscore.errors import InputError
from facetscore.pipeline.clock import now
from facetscore.pipeline.erasure import delete
from facetscore.prompts import promotion
from facetscore.prompts.model import Decision
from facetscore.prompts.registry import Registry
from facetscore.prompts.report import report
from tests.pipeline.worlds import chat, failing
from tests.prompts.cast import (
    ANGER,
    BETTER,
    BLIND,
    FOUND,
    MISSED,
    active,
    add,
    anger,
    desk,
    force,
    staff,
    summary,
)
from tests.web.client import client_of


class Lockstep:
    """No writer saves until all have read. They then take turns, as moto's writes are not atomic."""

    def __init__(self, records, writers):
        self._records, self._turn = records, threading.Lock()
        self._all_have_read, self._waited = threading.Barrier(writers), set()

    def __getattr__(self, name):
        return getattr(self._records, name)

    def save(self, record):
        if threading.get_ident() not in self._waited:
            self._waited.add(threading.get_ident())
            self._all_have_read.wait(30)
        with self._turn:
            return self._records.save(record)


def decision(version, action="promoted", lineup=None):
    about = {"role": version.role, "version": version.id, "against": version.parent, "lineup": lineup}
    return Decision(**about, at=now(), action=action, by="test", reason="")


def states(world, role):
    at = desk(world)
    return {entry.version: entry.state for entry in report(at.registry, at.catalogue, role=role).versions}


@pytest.mark.parametrize(("action", "made"), [("promoted", 1), ("forced", 4)])
def test_racing_promotions_leave_one_active(world, action, made):
    versions = [add(world, "screen", f"Wording {n}.") for n in range(4)]
    registry = Registry(Lockstep(world.store.records, len(versions)))
    with ThreadPoolExecutor(len(versions)) as pool:
        ends = list(pool.map(lambda v: registry.promote(v, decision(v, action), automatic=False), versions))
    assert [end.action for end in ends].count(action) == made
    found = states(world, "screen")
    assert sorted(found.values()) == ["active", *["candidate"] * (4 - made), *["retired"] * made]
    assert found[world.pipeline.lineups.current().version("screen")] == "active"
    assert len(registry.decisions()) == 4
    for _ in range(made):
        promotion.roll_back(desk(world), "screen")
    assert world.pipeline.lineups.live() is None


def test_a_change_is_recorded_though_its_writer_dies_or_its_reply_is_lost(laptop, monkeypatch):
    first, second = add(laptop, "grade", "One."), add(laptop, "explain", "Two.")
    registry, records = Registry(laptop.store.records), laptop.store.records
    monkeypatch.setattr(registry, "note", lambda *made: made and failing(OSError())())
    with pytest.raises(OSError):  # noqa: PT011
        registry.promote(first, decision(first, "forced"), automatic=False)
    assert [made.version for made in registry.decisions()] == [first.id]
    monkeypatch.undo()
    monkeypatch.setattr(records, "save", lambda record, save=records.save: save(record) and False)
    registry.promote(second, decision(second, "forced"), automatic=False)
    assert [made.version for made in registry.decisions()] == [first.id, second.id]
    assert registry.live().lines == {"grade": [first.id], "explain": [second.id]}


def test_after_five_automatic_generations_a_person_must_approve(laptop):
    staff(laptop)

    def generation(n):
        version, at = add(laptop, "grade", f"Generation {n}."), desk(laptop)
        made = decision(version, lineup=at.live.lineup).model_copy(update={"judge": "scripted"})
        return version, at.registry.promote(version, made, automatic=True).action

    versions, actions = zip(*map(generation, range(6)), strict=True)
    assert actions == ("promoted",) * 5 + ("held",)
    assert active(laptop, "grade") == versions[4].id == versions[5].parent
    assert promotion.promote(desk(laptop), versions[5]).action == "promoted"
    assert generation(6)[1] == "promoted"


def test_a_conversation_keeps_the_prompts_that_it_started_with(world):
    staff(world)
    turns = [MISSED.format(1), "Sorry.", MISSED.format(2)]
    world.post(chat("old", *turns[:1]))
    names = f"explain={force(world, 'explain', 'Invent a reason.')},facet={force(world, ANGER, BETTER)}"
    retold = force(world, "summary", "Be vivid.")
    old, new = world.score(chat("old", *turns)), world.score(chat("new", *turns))
    assert [(anger(world, old, n).score, anger(world, old, n).versions.registry) for n in (0, 2)] == [
        (1, None)
    ] * 2
    assert (anger(world, new).score, anger(world, new).versions.registry) == (4, names)
    assert anger(world, new).versions.facet != anger(world, old).versions.facet
    assert anger(world, new).rationale == "Unicorns did it."
    assert (summary(world, old).prompt, summary(world, new).prompt) == ("standard", retold)
    assert summary(world, new).text == "A vivid account."


def test_the_api_takes_up_a_promotion_for_a_request_that_it_has_answered_before(laptop):
    client = client_of(staff(laptop))

    def level():
        key = client.send("POST", "/score/turn?wait=0", {"content": MISSED.format(1)}).json["key"]
        laptop.drain()
        return client.get(f"/conversations/{key}/scores/0/anger").json["score"]

    assert level() == 1
    force(laptop, ANGER, BETTER)
    assert (level(), client.get("/facets/anger").json["question"]) == (4, BETTER)


def test_an_edited_facet_is_asked_as_it_was_edited(laptop):
    force(staff(laptop), ANGER, BLIND)
    stale = add(laptop, ANGER, BETTER)
    laptop.upload("facets/ours.csv", "id,question\nanger,Is there any anger?\n")
    laptop.drain()
    score = anger(laptop, laptop.score(chat("a", FOUND.format(1))))
    assert (score.score, score.versions.registry) == (4, None)
    with pytest.raises(InputError, match="since been edited"):
        promotion.force(desk(laptop), stale)


def test_the_standard_summary_costs_no_call_and_goes_with_its_conversation(laptop):
    client = client_of(staff(laptop))
    head = laptop.score(chat("a", "Hello.", "Zq7 refuse.", "Zq7\x1b[2J anger here and there."))
    found = client.get(f"/conversations/{head.key}/summary").json
    assert found["text"].endswith("(“Zq7 [2J anger here”).")
    assert found["moments"][-1]["turn"] == 2
    assert "anger" in found["tags"]
    assert not any(prompt.lead == "Summary:" for prompt in laptop.judge.prompts)
    assert found["text"] in client.get(f"/ui/conversations/{head.key}").text
    delete(laptop.store, head.key)
    assert b"Zq7" not in laptop.everything_stored()
