from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.web.pages.marks import SHOWN, pieces


def quote(facet, start, end):
    return SimpleNamespace(facet=facet, evidence=SimpleNamespace(start=start, end=end))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.text(max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted), max_size=4)
)
def test_the_text_is_whole_and_each_quote_is_marked_exactly(text, spans):
    found = pieces(text, [quote(str(number), *span) for number, span in enumerate(spans)])
    assert "".join(piece for piece, _ in found) == text
    for number, (start, end) in enumerate(spans):
        assert "".join(piece for piece, facets in found if str(number) in facets) == text[start:end]


def test_a_very_long_turn_is_shown_around_its_quote():
    found = pieces("a" * 500_000 + "here" + "b" * 400_000, [quote("joy", 500_000, 500_004)])
    assert ("here", ["joy"]) in found
    assert sum(len(piece) for piece, _ in found) < SHOWN + 100
