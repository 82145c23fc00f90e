import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.bootstrap import Services
from facetscore.conversations.model import Turn
from facetscore.routing.router import MAX_PASSAGES, passages
from facetscore.settings import Settings


def asked(plan, *open_gates):
    picks = [*plan.picks, *plan.opened({gate.id: float(gate.id in open_gates) for gate in plan.gates})]
    assert len(picks) == len({pick.facet for pick in picks})
    return {pick.facet: pick.routed_by for pick in picks}


def user(text):
    return Turn(role="user", content=text)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(), st.sampled_from(["user", "assistant"]), st.integers(0, 80), st.booleans())
def test_any_turn_keeps_to_its_budget_and_its_speaker(services, text, role, top_k, pins):
    plan = services.router.plan(Turn(role=role, content=text), top_k=top_k, pins=pins)
    facets = asked(plan, *(gate.id for gate in plan.gates))
    spoken = [facet for facet in services.catalogue.facets if facet.speaker in (role, "both")]
    pinned = {facet.id for facet in spoken if pins and facet.priority == "pinned"}
    assert {facet for facet, routed_by in facets.items() if routed_by == "pinned"} == pinned
    assert len(facets) - len(pinned) <= top_k
    assert facets.keys() <= {facet.id for facet in spoken}


def test_a_remark_inside_a_long_turn_is_found(services):
    filler = "The invoice covers March. The office is on the third floor. " * 10
    assert asked(services.router.plan(user(f"{filler}I planted tulips. {filler}")))["gardening"] == "similar"


def test_a_gate_opens_what_similarity_misses(services):
    plan = services.router.plan(user("Rotate the tyres, then check the oil."), pins=False)
    assert "abuse" not in asked(plan)
    assert asked(plan, "hostile")["abuse"] == "gate"


def test_all_asks_everything_that_the_speaker_can_show(services):
    plan = services.router.plan(user("Hello"), top_k="all")
    assert asked(plan).keys() == {
        facet.id for facet in services.catalogue.facets if facet.speaker != "assistant"
    }
    assert not plan.gates


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.csv").write_text("Foul language\nBeekeeping\n")
    return tmp_path / "mine.csv"


def test_a_users_own_facets_are_found_by_gate_and_by_similarity(mine):
    router = Services(Settings(add_facets=mine)).router
    plan = router.plan(user("I took honey from my hives today."))
    assert "foul-language" not in asked(plan)
    assert asked(plan, "hostile").items() >= {("beekeeping", "similar"), ("foul-language", "gate")}


def test_a_catalogue_within_the_budget_is_asked_whole(mine):
    plan = Services(Settings(facets=mine)).router.plan(user("Hello"))
    assert (asked(plan).keys(), plan.gates) == ({"foul-language", "beekeeping"}, ())


@settings(derandomize=True)
@given(st.text("ab1 .?。\n"), st.integers(1, 200))
def test_passages_lose_nothing(piece, times):
    found = passages(piece * times)
    assert 1 <= len(found) <= MAX_PASSAGES
    assert "".join("".join(found).split()) == "".join((piece * times).split())


def test_turns_routed_together_get_the_plans_that_they_get_alone(services):
    turns = [user("I planted tulips. They died."), Turn(role="assistant", content="Check the oil."), user("")]
    assert services.router.plans(turns) == [services.router.plan(turn) for turn in turns]
