import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.catalogue.names import clean_name, in_sentence, slug


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("  Love \u00a0of\tlearning ", "Love of learning"),
        ("101. QuickTemper:", "Quick Temper"),
        ("7) Zest :", "Zest"),
        ("8.Grit", "Grit"),
        ("2. 2D thinking", "2D thinking"),
        ("OCDTraits", "OCD Traits"),
        ("NeedForPower", "Need For Power"),
        ("UseOfAI", "Use Of AI"),
        ("SpatialIQ", "Spatial IQ"),
        ("TypeABehaviour", "Type A Behaviour"),
        ("NaïvetéScore", "Naïveté Score"),
        ("Grit;;", "Grit"),
        ("12.", ""),
    ],
)
def test_names_are_cleaned(cell, name):
    assert clean_name(cell) == name


@pytest.mark.parametrize(
    "name", ["PTSD", "5-HT2A", "HbA1c", "mRNA", "PhD plans", "IQs", "1.5 generation", "悲しみ"]
)
def test_acronyms_and_numbers_stay_whole(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    ("name", "facet_id"),
    [("Déjà vu", "deja-vu"), ("Won't budge!", "wont-budge"), ("Радость", "радость"), ("खुशी", "खुशी")],
)
def test_ids(name, facet_id):
    assert slug(name) == facet_id


def test_acronyms_keep_their_capitals_in_a_question():
    assert in_sentence("Low Verbal IQ") == "low verbal IQ"


@settings(derandomize=True)
@given(st.text())
def test_any_text_has_an_id_that_is_its_own_id(text):
    assert slug(text)
    assert slug(slug(text)) == slug(text)


@settings(derandomize=True)
@given(
    st.lists(st.from_regex("[A-Z][a-z]{1,8}", fullmatch=True), min_size=1, max_size=5), st.integers(1, 9999)
)
def test_numbered_camel_case_gives_its_words_back(words, number):
    assert clean_name(f"{number}. {''.join(words)}:") == " ".join(words)
