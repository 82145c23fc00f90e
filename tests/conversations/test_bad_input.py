import gzip
import io
import json
import zipfile

import pytest

from facetscore.conversations import limits
from facetscore.conversations.reader import parse_conversation, read_paths
from facetscore.errors import InputError, LimitError
from tests.conversations.helpers import brief, chat, lines, read

GOOD = {"messages": chat("u:Hi")}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return out.getvalue()


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize(
    "bad",
    [
        b'{"messages": [{"role": "user", "content": "secret"},',
        b'{"messages": [{"content": "secret',
        b"secret",
        b"7",
        b'[{"role": "user", "content": "secret"}, oops]',
        b'{"messages": [{"role": "user", "content": "secret\xe9"}]}',
        b'{"messages": [{"content": "secret"}]}',
        b'{"a":' * 5000,
    ],
    ids=range(8),
)
def test_one_bad_line_loses_no_other(bad, at):
    rows = [json.dumps(GOOD).encode()] * 2
    found = brief(read(b"\n".join([*rows[:at], bad, *rows[at:]]), "f.jsonl"))
    problem = found.pop(at)
    assert found == ["u:Hi", "u:Hi"]
    assert problem.startswith(f"f.jsonl: line {at + 1}: ")
    assert "secret" not in problem


@pytest.mark.parametrize("at", range(3))
def test_one_broken_item_of_an_array_loses_no_other(at):
    items = [{"messages": chat("u:BAD") if n == at else chat("u:Hi")} for n in range(3)]
    found = brief(read(json.dumps(items, indent=2).replace('"BAD"', "BAD")))
    assert f"item {at + 1}: not valid JSON" in found.pop(at)
    assert found == ["u:Hi", "u:Hi"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "the file is empty"),
        (b"\n" * 200_000 + b"User: Hi", "blank space past the limit"),
        ("[]", "no conversations found"),
        (json.dumps([GOOD, GOOD])[:-1], "cut short"),
        (json.dumps([GOOD, GOOD])[:-9], "cut short"),
        ("role,text\nuser,Hi\n".encode("utf-16"), "not UTF-8"),
        ("role,text\nuser,Hi, there\n", "line 2: 3 cells under 2 headers"),
        ("chat_id,role,text\n,user,Hi\n", "line 2: the column 'chat_id' is empty"),
        ("c1,user,Hi\nc1,bot,Hello\n", "no header row"),
        ("Just some prose.", "not JSON, a table with a header, or a transcript"),
        (gzip.compress(lines(GOOD).encode())[:-12], "damaged or cut short"),
        (zipped({"a.json": "{}"})[:-30], "the zip is damaged"),
        (zipped({"[Content_Types].xml": ""}), "save it as CSV"),
        ({"id": "x" * 257, **GOOD}, "256 characters an id"),
        (chat("u:Hi") * 10_001, "10,000 turns"),
        (chat("u:" + "x" * 1_000_001), "1,000,000 characters a turn"),
        ('{"a":' * 150 + "1" + "}" * 150, "100 levels"),
        (gzip.compress(b"[" + b" " * 9_000_000), "500 times"),
        (zipped({"a.json": " " * 9_000_000}), "500 times"),
    ],
    ids=range(19),
)
def test_problems_name_their_cause(data, cause):
    assert cause in brief(read(data))[-1]


def test_an_oversized_record_is_skipped(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 200_000)
    found = brief(read(lines({"messages": chat("u:" + "x" * 900_000)}, GOOD)))
    assert found == ["f: line 1: over the limit of 200,000 characters a record", "u:Hi"]


def test_an_export_zip_gives_only_its_conversations():
    files = {"x/conversations-000.json": json.dumps([GOOD]), "x/user.json": "{}", "__MACOSX/._a.json": "?"}
    assert brief(read(zipped(files))) == ["u:Hi"]


def test_ids_never_collide(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "chat.jsonl").write_text(lines(GOOD, {"id": 1, **GOOD}))
    *found, missing = read_paths([str(tmp_path), "nowhere.json"])
    assert [c.id for c in found] == ["chat-1", "1", "chat-1~2", "1~2"]
    assert [c.id_scope for c in found] == ["position", "file", "position", "position"]
    assert str(missing) == "nowhere.json: No such file or directory"


def test_half_a_surrogate_pair_is_replaced():
    (found,) = read({"id": "\ud83d", "metadata": {"\ud83d": "\ud83d"}, "messages": chat("u:a\ud83d\0")})
    assert json.loads(found.model_dump_json())["turns"][0]["content"] == "a\ufffd\0"


def test_parse_conversation_wants_exactly_one():
    assert brief([parse_conversation(chat("u:Hi"), "body")]) == ["u:Hi"]
    with pytest.raises(InputError, match="body: holds 2"):
        parse_conversation([GOOD, GOOD], "body")
    with pytest.raises(LimitError, match="body: over the limit"):
        parse_conversation({"id": "x" * 300, **GOOD}, "body")
