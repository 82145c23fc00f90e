import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from facetscore.prompts import gate
from facetscore.prompts.audits import read_marks
from facetscore.prompts.cases import Case, stratified
from facetscore.prompts.policy import Policy
from facetscore.prompts.proposer import quotes
from facetscore.prompts.report import difference
from facetscore.prompts.simulation import simulate

quick = settings(max_examples=40, derandomize=True, deadline=None)


def test_the_gate_errs_as_seldom_as_it_should_and_the_margin_alone_does_not():
    found = simulate(Policy(), 1000, seed=0, gain=0.6, deviation=1)
    assert found.false_promotion <= 0.05 < found.margin_only.false_promotion
    assert found.power >= 0.8
    assert found.false_rollback <= 0.01
    assert found.harm_caught >= 0.95


@quick
@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=3, max_size=60))
def test_p_is_that_of_a_paired_t_test_but_never_under_a_sign_tests_least(pairs):
    before, after = zip(*pairs, strict=True)
    found, least = gate.compare(before, after), 0.5 ** sum(a != b for a, b in pairs)
    expected = ttest_rel(before, after).pvalue / 2 if found.deviation else 0
    assert found.p == pytest.approx(max(expected, least))


@pytest.mark.parametrize(
    ("gains", "found", "words"),
    [
        ([1] * 19, [], "19 pairs"),
        ([0.29] * 40, [], "a gain of 0.29"),
        ([4, -3] * 20, [], "p is"),
        ([1] * 40, [(True, False), (True, True)], "finds 1 of 2"),
        ([0.3] * 20, [(True, False), (False, True)], None),
    ],
)
def test_each_condition_can_refuse_alone(gains, found, words):
    objection = gate.objection(gate.compare([0] * len(gains), gains, found), 0.005)
    assert words in objection if words else objection is None


@quick
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 5)), max_size=80), st.integers(1, 30))
def test_a_sample_is_seeded_and_takes_each_conversation_once(found, count):
    pool = [Case(group=str(group), facet="f", level=level, turn=n) for n, (group, level) in enumerate(found)]
    chosen = stratified(pool, count, "seed")
    assert len({case.group for case in chosen}) == len(chosen) == min(count, len({c.group for c in pool}))
    assert {case.id for case in stratified(pool, count, "seed")} == {case.id for case in chosen}


def test_rare_levels_get_their_share_and_weights_lead_back_to_the_pool():
    pool = [Case(group=str(n), facet="f", level=4 if n < 20 else 1) for n in range(1000)]
    chosen = stratified(pool, 20, "a")
    assert sorted((case.level, case.weight) for case in chosen) == [(1, 98)] * 10 + [(4, 2)] * 10
    assert stratified(pool, 20, "b") != chosen


@pytest.mark.parametrize(
    ("reply", "marks"),
    [
        ('```json\n{"abuse": 4, "child-abuse": "2"}\n```', {"abuse": 4, "child-abuse": 2}),
        ("**Abuse**: 3/5", {"abuse": 3}),
        ('{"abuse": 10, "child-abuse": 0}', {}),
        ('{"abuse": N, "child-abuse": 2.5}', {"child-abuse": 2.5}),
        ("I would rather not.", {}),
    ],
)
def test_only_marks_on_the_scale_are_read(reply, marks):
    assert read_marks(reply, ["abuse", "child-abuse"]) == marks


@pytest.mark.parametrize(
    ("prompt", "message", "is_quote"),
    [
        ("Does it say my landlord Bo stole it?", "Well, MY landlord Bo stole it from me", True),
        ("Is it like: Ana is ill?", "Ana is ill", True),
        ("Does it name ana@example.org?", "Write to ana@example.org.", True),
        ("Is order 99-1234 late?", "Where on earth is my 99-1234", True),
        ("是否说我的房东偷了我的钱？", "昨天我的房东偷了我的钱啊", True),
        ("Does the message insult you?", "you", False),
        ("Is the speaker ill?", "", False),
    ],
)
def test_a_prompt_that_repeats_a_message_is_known(prompt, message, is_quote):
    assert quotes(prompt, message) is is_quote


@quick
@given(st.lists(st.text("ab", min_size=1)), st.lists(st.text("ab", min_size=1)))
def test_a_difference_holds_both_texts(old, new):
    pieces = difference(" ".join(old), " ".join(new))
    assert "".join(words for change, words in pieces if change != "added").split() == old
    assert "".join(words for change, words in pieces if change != "removed").split() == new
