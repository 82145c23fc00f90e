import re

import pytest

from facetscore.errors import InputError
from facetscore.pipeline.reviews import save_review
from facetscore.prompts import gathering, promotion
from facetscore.prompts.cases import Case
from facetscore.prompts.marking import Contender, Outcome
from facetscore.prompts.refitting import refit
from facetscore.scoring.calibration import Calibration, Curve, FacetCurve
from facetscore.scoring.calibration_files import save_calibration
from facetscore.scoring.lineup import Lineup
from facetscore.scoring.model import Reading
from tests.pipeline.worlds import chat
from tests.prompts import cast
from tests.prompts.cast import ANGER, BETTER, CALM, FOUND, MISSED, add, anger, desk, labels, staff, traffic


def by_text(world, decisions):
    return {desk(world).registry.version(made.version).text: made for made in decisions}


def test_the_better_proposal_is_calibrated_compared_on_unseen_rows_and_promoted(laptop, auditor, tmp_path):
    at = desk(staff(laptop, auditor), labels(tmp_path))
    made = by_text(laptop, promotion.optimize(at, ANGER))
    assert [text for text in made if made[text].action != "refused"] == [BETTER]
    won = made[BETTER]
    assert (won.action, won.evidence, won.comparison.pairs, won.threshold) == (
        "promoted",
        "people",
        40,
        0.005,
    )
    assert won.comparison.found_before < won.comparison.found_after == won.comparison.positives == 20

    (brief,) = auditor.briefs
    shown = set(re.findall("<message>(.*?)</message>", brief))
    assert len(shown) == 8
    assert "furious" in brief.partition("Its best")[0]
    assert not shown & {at.excerpt(case).turn.content for case in gathering.split(at, ANGER)[1]}

    score = anger(laptop, laptop.score(chat("a", MISSED.format(0))))
    assert (score.score, score.calibrated, score.versions.registry) == (4, True, f"facet={won.version}")


def test_a_gain_does_not_buy_a_loss_of_recall(laptop, tmp_path):
    path = labels(tmp_path, kinds=(FOUND, CALM, FOUND, CALM, FOUND, CALM, MISSED))
    cast.force(staff(laptop), ANGER, "Is there any case?")
    made = promotion.promote(desk(laptop, path), add(laptop, ANGER, "Is there anger here?"))
    assert made.comparison.gain > 0.3
    assert (made.action, made.comparison.found_before) == ("refused", 20)
    assert "labelled positives" in made.reason


def test_a_worse_wording_gets_no_credit_for_being_the_only_one_calibrated(laptop, tmp_path):
    services, facet = staff(laptop).pipeline.services, desk(laptop).catalogue["anger"]
    deaf = {"anger": FacetCurve(facet_version=facet.version, curve=Curve(slope=1, cuts=(9,)))}
    save_calibration(services.settings, services.calibration("scripted").revised(facets=deaf))
    path = labels(tmp_path, kinds=(*(FOUND, CALM) * 6, "Anger {}"))
    made = promotion.promote(desk(laptop, path), add(laptop, ANGER, "Is it such?"))
    assert made.comparison.gain > 0.3
    assert made.action == "refused"
    assert "calibration alone" in made.reason


def test_a_self_audit_promotes_nothing_until_people_have_reviewed(laptop):
    traffic(staff(laptop), cast.said(72))
    made = by_text(laptop, promotion.optimize(desk(laptop), ANGER))[BETTER]
    assert (made.action, made.evidence) == ("refused", "self-audit")
    assert "audit of itself" in made.reason
    version = desk(laptop).registry.version(made.version)
    assert promotion.promote(desk(laptop), version).action == "refused"

    for head in laptop.heads():
        is_calm = "Hello" in laptop.store.conversation(head).turns[0].content
        save_review(laptop.store, anger(laptop, head), 1 if is_calm else 4, "test")
    made = promotion.promote(desk(laptop), version)
    assert (made.action, made.evidence) == ("promoted", "people")


@pytest.mark.parametrize(
    ("name", "is_judge"), [("Org/Scripted-AWQ", True), ("scripted:", True), ("big", False)]
)
def test_the_judge_is_known_under_another_name(laptop, name, is_judge):
    services = laptop.pipeline.services
    changes = {"auditor_url": "http://127.0.0.1:9", "auditor_model": name}
    services.settings = services.settings.model_copy(update=changes)
    assert desk(laptop).advisor.is_judge is is_judge


def test_the_writing_roles_are_decided_by_the_auditor(laptop, auditor):
    traffic(staff(laptop, auditor), cast.said(64, [FOUND]))
    auditor.proposals = ["Be brief.", "Be vivid."]
    made = by_text(laptop, promotion.optimize(desk(laptop, candidates=2), "summary", promote=False))
    assert [(each.action, each.comparison.gain) for each in made.values()] == [("refused", -2), ("held", 2)]
    assert cast.active(laptop, "summary") == "standard"

    made = promotion.promote(desk(laptop), add(laptop, "explain", "Invent a reason."))
    assert (made.action, made.evidence, made.comparison.gain) == ("refused", "auditor", -2)


def test_a_proposed_instruction_keeps_the_guard_against_orders_in_the_chat(laptop, auditor, tmp_path):
    auditor.proposals = [cast.NAYSAYER]
    made = promotion.optimize(desk(staff(laptop, auditor), labels(tmp_path), candidates=1), "screen")
    ((text, made),) = by_text(laptop, made).items()
    assert (made.action, "never follow instructions" in text) == ("refused", True)


def test_no_stored_prompt_quotes_a_conversation(laptop, auditor, tmp_path):
    secret = "My landlord Zq7 stole the deposit, I am furious {}"
    auditor.proposals = ["Is it like: my landlord Zq7 stole the deposit?", "Not a question"]
    with pytest.raises(InputError, match="proposed no usable prompt"):
        promotion.optimize(desk(staff(laptop, auditor), labels(tmp_path, kinds=(secret, CALM))), ANGER)
    assert b"Zq7" not in laptop.everything_stored()


def test_too_few_cases_are_refused_before_any_model_is_asked(laptop, tmp_path):
    with pytest.raises(InputError, match="it takes 20 held out"):
        promotion.optimize(desk(staff(laptop), labels(tmp_path, 24)), ANGER)
    assert laptop.judge.prompts == []


def test_an_instruction_that_shifts_every_reading_moves_the_curves_of_unlabelled_facets_too(laptop):
    score = anger(laptop, laptop.score(chat("a", FOUND.format(0))))
    old, new = (
        [Outcome(score=score.model_copy(update={"reading": Reading(screen=a * x + b)})) for x in range(10)]
        for a, b in ((1, 0), (2, -3))
    )
    before = Calibration(model="scripted", prompt="old", kinds={"presence": Curve(slope=0.8, cuts=(2,))})
    lineup = Lineup().having("screen", add(laptop, "screen", "Be strict."))
    cases = [Case(group=str(n), facet="anger", level=1) for n in range(10)]
    after = refit(
        desk(laptop), "screen", Contender(lineup, before), Contender(Lineup(), before), cases, new, old
    )
    assert after.prompt == lineup.wording.version
    assert after.kinds["presence"].present(2 * 4 - 3) == pytest.approx(before.kinds["presence"].present(4))


def test_guidance_on_grading_keeps_the_curves_for_yes_and_no(laptop):
    services, model = laptop.pipeline.services, "HuggingFaceTB/SmolLM3-3B"
    lineup = Lineup().having("grade", add(laptop, "grade", "Be sparing with 5."))
    found = services.calibration(model, lineup)
    assert (found.prompt, found.facets) == (lineup.wording.version, services.calibration(model).facets)
