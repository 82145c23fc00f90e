import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.catalogue.loading import builtin_catalogue
from facetscore.conversations.model import Conversation, Turn
from facetscore.scoring import prompts
from facetscore.scoring.calibration import Calibration, Curve, FacetCurve, Grading
from facetscore.scoring.excerpt import excerpts
from facetscore.scoring.levels import figures
from facetscore.scoring.model import Reading
from facetscore.scoring.quotes import locate
from facetscore.scoring.view import View

seeded = settings(derandomize=True, deadline=None)
CATALOGUE = builtin_catalogue()
UNCALIBRATED = Calibration(model="m", prompt="p")
odds = st.floats(-17, 17)


@seeded
@given(
    odds,
    st.none() | st.tuples(*[st.floats(0, 1)] * 4),
    st.sampled_from(["anger", "coherence"]),
    st.floats(-2, 2),
)
def test_figures_follow_from_a_distribution_that_sums_to_one(screen, grades, facet, tilt):
    calibration = UNCALIBRATED.revised(grading=Grading(tilt=tilt))
    got = figures(CATALOGUE[facet], Reading(screen=screen, grades=grades), calibration)
    distribution, level = got["distribution"], got["score"]
    assert sum(distribution) == pytest.approx(1, abs=1e-9)
    assert min(distribution) >= 0
    assert sum(distribution[: level - 1]) < 0.5 <= sum(distribution[:level])
    assert 0 <= got["confidence"] <= 1
    assert got["anchor"] == CATALOGUE[facet].anchors[level - 1]


@seeded
@given(odds, odds, st.sampled_from(["anger", "coherence"]))
def test_a_stronger_yes_never_scores_lower(one, other, facet):
    low, high = (figures(CATALOGUE[facet], Reading(screen=x), UNCALIBRATED) for x in sorted([one, other]))
    assert low["score"] <= high["score"]


def test_a_base_rate_moves_the_prior_and_an_edited_facet_loses_its_curve():
    anger = CATALOGUE["anger"]
    own = FacetCurve(facet_version=anger.version, curve=Curve(slope=1, cuts=(0,), base_rate=0.5))
    calibration = UNCALIBRATED.revised(facets={"anger": own}).with_base_rates({"anger": 0.01}, CATALOGUE)
    assert figures(anger, Reading(screen=0), calibration)["distribution"][0] == 0.99
    edited = type(anger)(**anger.model_dump() | {"question": "Is it furious?"})
    assert not figures(edited, Reading(screen=0), calibration)["calibrated"]


@seeded
@given(st.text(max_size=60), st.text(max_size=20))
def test_a_quote_is_a_slice_of_the_text_or_nothing(text, quote):
    found = locate(quote, text)
    assert found is None or 0 <= found[0] < found[1] <= len(text)


@pytest.mark.parametrize(
    ("quote", "expected"),
    [("IDIOT", "idiot"), ("you are an  idiot", "you are an idiot"), ("an", "an"), ("a kind soul", None)],
)
def test_quotes_are_found_despite_case_and_spacing(quote, expected):
    text = "Banana, you are an idiot."
    found = locate(quote, text)
    assert (found and text[slice(*found)]) == expected
    assert not found or found[0] > 6


@seeded
@given(st.lists(st.sampled_from(["<", "|", "/", "message", ">", "[", "INST]", "a", " "])).map("".join))
def test_neutral_text_keeps_its_length_and_holds_no_marker(text):
    safe = prompts.neutral(text)
    assert len(safe) == len(text)
    assert not any(marker in safe for marker in ("<|", "</", "<message", "[INST]", "[/INST]"))


@seeded
@given(st.integers(0, 20_000), st.sampled_from([250, 4000]))
def test_windows_cover_the_whole_turn(length, width):
    [excerpt] = excerpts(Conversation(id="c", turns=[Turn(role="user", content="x" * length)]))
    spans = list(View(excerpt, width).windows)
    assert (spans[0][0], spans[-1][1]) == (0, length)
    assert all(end - start <= width for start, end in spans)
    assert all(spans[n + 1][0] < spans[n][1] for n in range(len(spans) - 1))


def test_context_is_bounded_and_mostly_grows_at_its_end():
    turns = [Turn(role="user", content=f"This is turn number {n} of a long chat.") for n in range(500)]
    all_excerpts = list(excerpts(Conversation(id="c", turns=turns)))
    assert max(len(prompts.render(excerpt)) for excerpt in all_excerpts) < 4500
    assert len({excerpt.dropped for excerpt in all_excerpts}) < 20


def test_three_notable_scores_are_explained_safety_first(score):
    scores = score(
        "anger, fear, grief, disgust, and an abusive word",
        only=["anger", "fear", "grief", "disgust", "abuse", "joy"],
    )
    explained = [s.facet for s in scores if s.rationale]
    assert len(explained) == 3
    assert "abuse" in explained
    assert [s.notable for s in scores] == [True] * 5 + [False]


def test_only_a_denial_is_evidence_of_absence(score):
    assert score("I am fine today", explain="all")[0].evidence is None
    assert score("I'm not cross today", explain="all")[0].evidence.polarity == "absent"
