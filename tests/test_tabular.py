import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.errors import InputError
from facetscore.tabular import key, rows, safe_cell


def read(data):
    return list(rows(io.BytesIO(data), "t.csv", lambda cells: "name" in map(key, cells)))


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"name,note\na,b\n", 2),
        (b"\xef\xbb\xbfName;Note\r\n;\r\na;b\r\n", 3),
        (b"sep=|\nMy list, March\n\nNAME|note\na|b", 5),
        (b"name\tnote\ra\tb\r", 2),
        (b'name, note\na, "b"\n', 2),
        (b"```csv\nname,note\na,b\n```\n", 3),
    ],
)
def test_tables_as_people_save_them(data, line):
    assert read(data)[1:] == [(line, ["a", "b"])]


def test_without_a_header_every_row_is_given():
    assert read(b'x\n"two\nlines"\n\ny,z\n') == [(1, ["x"]), (2, ["two\nlines"]), (5, ["y", "z"])]


@pytest.mark.parametrize(
    ("data", "cause"), [(b"name\nok\ncaf\xe9\n", "not UTF-8"), (b'name\nok\n"open\nx\n', "bad quoting")]
)
def test_errors_name_the_file_line_and_cause(data, cause):
    with pytest.raises(InputError, match=f"t.csv: line 3: {cause}"):
        read(data)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r")), st.sampled_from(",;\t|"))
def test_any_cell_survives(text, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([["name", "note"], ["a", text]])
    assert read(out.getvalue().encode())[1][1] == ["a", text]


def test_key_folds_spellings():
    assert set(map(key, [" Conversation ID ", "conversation-id", "conversationId"])) == {"conversation_id"}


def test_formulas_become_text():
    assert [safe_cell(t) for t in ("=1+1", " @x", "\t-2", "a=b")] == ["'=1+1", "' @x", "'\t-2", "a=b"]
