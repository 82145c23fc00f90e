import time
from itertools import count

import pytest
import time_machine

from facetscore.pipeline.erasure import delete
from facetscore.pipeline.reviews import save_review
from facetscore.prompts.evaluating import evaluate
from facetscore.prompts.policy import Policy
from facetscore.prompts.report import report
from facetscore.prompts.schedule import daily
from infra.local.stack import SCHEDULED
from tests.pipeline.worlds import chat
from tests.prompts import cast
from tests.prompts.cast import ANGER, BETTER, BLIND, CALM, FOUND, NAYSAYER, desk, force, said, staff, traffic
from tests.web.client import client_of


def means(evaluation, role):
    return {figure.dimension: figure.mean for figure in evaluation.figures if figure.role == role}


def test_a_fault_is_placed_in_its_layer_and_its_version(laptop, auditor):
    version = force(staff(laptop, auditor), "summary", "Be brief.")
    traffic(laptop, said(6, [FOUND, CALM]))
    found = evaluate(desk(laptop, sample=4))
    assert (found.turns, found.summaries, found.unread, found.self_audit) == (4, 4, 0, False)
    assert means(found, "summary") == dict.fromkeys(
        ["accuracy", "completeness", "concision", "coverage", "tags"], 1
    )
    assert means(found, "explain") == {"grounding": 5, "structure": 4}
    assert means(found, "screen")["accuracy:emotion"] > 4.5
    assert {(f.role, f.version) for f in found.figures if f.mean < 2} == {("summary", version)}
    assert {(fault.role, fault.turn) for fault in found.faults[:4]} == {("summary", None)}
    assert evaluate(desk(laptop, sample=4)).figures == found.figures
    with time_machine.travel(time.time() + 8 * 24 * 3600):
        assert evaluate(desk(laptop)).turns == 0


def test_people_outrank_the_auditor_and_unreadable_audits_count_for_nothing(laptop, auditor, tmp_path):
    head = staff(laptop, auditor).score(chat("a", FOUND.format(0)))
    assert means(evaluate(desk(laptop)), "screen")["accuracy:emotion"] > 4.5
    auditor.server.models["large"] = lambda messages: "No comment."
    assert evaluate(desk(laptop)).figures == []

    (path := tmp_path / "labels.csv").write_text(f'text,anger\n"{FOUND.format(0)}",0\n')
    labelled = evaluate(desk(laptop, path))
    save_review(laptop.store, cast.anger(laptop, head), 1, "test")
    for found, marks in ((labelled, 2), (evaluate(desk(laptop)), 1)):
        assert found.unread == 2
        assert {(figure.evidence, figure.count) for figure in found.figures} == {("people", marks)}
        assert means(found, "screen")["accuracy"] < 2.5


@pytest.mark.parametrize(
    ("role", "text"),
    [("screen", NAYSAYER), (ANGER, BLIND), ("explain", "Invent one."), ("summary", "Be brief.")],
)
def test_a_harmful_prompt_that_was_forced_is_rolled_back_at_the_next_evaluation(laptop, role, text):
    traffic(staff(laptop), said(24, [FOUND, CALM]))
    good = force(laptop, "grade", "Choose with care.")
    harmful = force(laptop, role, text)
    made = {each.role: each for each in evaluate(desk(laptop, sample=1)).decisions}
    assert (made[role].action, made[role].version, made["grade"].action) == ("rolled back", harmful, "kept")
    assert (cast.active(laptop, role), cast.active(laptop, "grade")) == ("standard", good)
    assert made[role] in desk(laptop).registry.decisions()


def test_harm_is_caught_when_all_recent_scores_are_the_harmful_prompts_own(laptop):
    traffic(staff(laptop), said(24, [FOUND, CALM]))
    force(laptop, "screen", NAYSAYER)
    with time_machine.travel(time.time() + 30 * 24 * 3600):
        for n in range(4):
            laptop.score(chat(f"later-{n}", FOUND.format(n)))
        assert [made.action for made in evaluate(desk(laptop, sample=1)).decisions] == ["rolled back"]


@pytest.mark.parametrize(("turns", "action"), [(2, "kept"), (10, "rolled back")])
def test_one_conversation_is_enough_if_it_has_the_turns(laptop, turns, action):
    staff(laptop).score(chat("a", *said(turns, [FOUND])))
    force(laptop, ANGER, BLIND)
    (made,) = evaluate(desk(laptop, sample=1)).decisions
    assert (made.action, "too few cases" in made.reason) == (action, action == "kept")


def test_the_scheduled_function_rolls_back_and_says_so(cloud):
    traffic(staff(cloud), said(8, [FOUND]))
    assert "AuditsDone" not in cloud.stack.invoke("upkeep", SCHEDULED)
    harmful = force(cloud, ANGER, BLIND)
    assert cloud.stack.invoke("upkeep", SCHEDULED)["AuditsDone"] == 1
    assert cast.active(cloud, ANGER) == "standard"
    (event,) = (event["detail"] for event in cloud.events() if event["detail-type"] == "Prompt rolled back")
    assert (event["version"], event["evidence"]) == (harmful, "self-audit")


@pytest.mark.parametrize(("schedule", "action"), [("optimize", "held"), ("promote", "promoted")])
def test_a_run_goes_on_in_steps_and_repeats_no_call(laptop, auditor, schedule, action):
    traffic(staff(laptop, auditor), said(64))
    auditor.proposals = ["Be brief.", "Be vivid."]
    policy, ends = Policy(schedule=schedule, sample=3, pairs=20, candidates=2), []
    while "AuditsDone" not in ends:
        steps = count()
        ends.append(daily(laptop.pipeline, policy, lambda steps=steps: next(steps) < 25))
    assert len(ends) > 3
    # A turn's two layers and its summary; then the study, one round of proposals, and three contenders.
    assert len(auditor.server.requests) == 3 * 3 + 20 + 1 + 3 * 20
    assert [made.action for made in desk(laptop).registry.decisions()] == ["refused", action]
    assert (cast.active(laptop, "summary") != "standard") is (schedule == "promote")
    assert list(laptop.store.records.listed("prompt-steps")) == []


def test_a_change_is_evaluated_at_once_and_otherwise_once_a_day(laptop, auditor):
    def ran():
        return [daily(laptop.pipeline, Policy(sample=1), lambda: True) for _ in range(2)] == [
            "AuditsDone",
            None,
        ]

    traffic(staff(laptop, auditor), said(8, [FOUND]))
    assert ran()
    force(laptop, ANGER, BLIND)
    assert ran()
    assert (cast.active(laptop, ANGER), ran()) == ("standard", False)
    with time_machine.travel(time.time() + 25 * 3600):
        assert ran()


def test_a_conversation_deleted_during_a_run_leaves_nothing(laptop):
    head = staff(laptop).score(chat("a", "Zq7 such anger."))
    force(laptop, "explain", "Be exact.")
    steps = count()
    assert daily(laptop.pipeline, Policy(), lambda: next(steps) < 6) == "AuditsPaused"
    assert any("Zq7" in record.data["answer"] for record in laptop.store.records.listed("prompt-steps"))
    delete(laptop.store, head.key)
    assert daily(laptop.pipeline, Policy(), lambda: True) == "AuditsDone"
    assert b"Zq7" not in laptop.everything_stored()


def test_the_report_marks_a_new_version_and_calls_no_model(laptop, auditor):
    traffic(staff(laptop, auditor), said(9))
    evaluate(desk(laptop))
    version = force(laptop, ANGER, f"<b>{BETTER}")
    traffic(laptop, said(9, [cast.MISSED + "!"]))
    evaluate(desk(laptop))
    calls, at = (len(laptop.judge.prompts), len(auditor.server.requests)), desk(laptop)
    (trend,) = report(at.registry, at.catalogue, role=ANGER).trends
    assert [(point.version, point.changed) for point in trend.points] == [
        ("standard", False),
        (version, True),
    ]
    page = client_of(laptop).get("/ui/prompts").text
    assert all(part in page for part in ("<ins><mark>&lt;b&gt;Is", "<del>", f">{version}</text>", "forced"))
    assert calls == (len(laptop.judge.prompts), len(auditor.server.requests))
