import csv
import gzip
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from facetscore.cli.commands.convert import app
from facetscore.conversations import json_records
from facetscore.conversations.reader import ReadProblem
from tests.conversations.helpers import lines, read
from tests.conversations.test_bad_input import zipped
from tests.conversations.test_formats import HI_HELLO

seeded = settings(derandomize=True, deadline=None, max_examples=150)
texts = st.text(st.characters(codec="utf-8")).filter(str.strip)
talks = st.lists(
    st.lists(st.tuples(st.sampled_from(["user", "assistant"]), texts), min_size=1, max_size=4),
    min_size=1,
    max_size=3,
)
junk = st.sampled_from(
    [None, True, 0, -1.5, 1e400, "", "x", "\ud800", [], [None], [[]], [1], ["x"], {}, {"a": 1}, [{}]]
)
FILES = [(v if isinstance(v, str) else json.dumps(v, indent=1)).encode() for v in HI_HELLO.values()]
FILES += [gzip.compress(FILES[0], mtime=0), zipped({"a.json": FILES[0]})]


def turns(found):
    return [[(turn.role, turn.content) for turn in conversation.turns] for conversation in found]


def assert_ours(found):
    assert found
    for item in found:
        assert "\n" not in str(item) if isinstance(item, ReadProblem) else item.model_dump_json()


@seeded
@given(talks, st.integers(1, 40), st.booleans())
def test_any_text_survives_json_wherever_a_chunk_ends(talks, chunk, escaped):
    records = [
        {"messages": [{"role": r, "content": t} for r, t in talk], "n": [-1.5e-7, True]} for talk in talks
    ]
    usual, json_records.CHUNK = json_records.CHUNK, chunk
    try:
        assert turns(read(lines(*records))) == talks
        assert turns(read(json.dumps(records, indent=1, ensure_ascii=escaped))) == talks
    finally:
        json_records.CHUNK = usual


@seeded
@given(talks, st.sampled_from(",;\t"))
def test_any_text_survives_a_table(talks, delimiter):
    talks = [[(role, text.replace("\r", "\n")) for role, text in talk] for talk in talks]
    out = io.StringIO()
    rows = [(n, *turn) for n, talk in enumerate(talks) for turn in talk]
    csv.writer(out, delimiter=delimiter).writerows([("chat_id", "role", "text"), *rows])
    assert turns(read(out.getvalue())) == talks


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(FILES), st.integers(0, 10**6), st.integers(0, 30) | st.just(10**6), st.binary(max_size=3)
)
def test_a_damaged_file_gives_our_own_error(file, at, cut, inserted):
    at %= len(file)
    assert_ours(read(file[:at] + inserted + file[at + cut :]))


@settings(seeded, max_examples=400)
@given(st.sampled_from([v for v in HI_HELLO.values() if not isinstance(v, str)]), junk, st.data())
def test_a_field_of_the_wrong_type_gives_our_own_error(record, wrong, data):
    holder = record = json.loads(json.dumps(record))
    while True:
        name = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[name], dict | list) and holder[name] and data.draw(st.integers(0, 4))):
            break
        holder = holder[name]
    holder[name] = wrong
    assert_ours(read(record))


def test_what_convert_prints_reads_back_the_same():
    for file in FILES:
        once = CliRunner().invoke(app, ["-"], input=file)
        again = CliRunner().invoke(app, ["-"], input=once.stdout_bytes)
        assert (once.exit_code, again.stdout) == (0, once.stdout)


def test_convert_prints_the_rest_and_fails():
    result = CliRunner().invoke(app, ["-"], input='{"id":"a","messages":[{"role":"user","content":"Hi"}]}\n{')
    assert result.stdout == '{"id":"a","turns":[{"role":"user","content":"Hi"}]}\n'
    assert result.stderr.startswith("error: stdin: line 2: not valid JSON")
    assert result.exit_code == 1
