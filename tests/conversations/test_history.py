import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.conversations.reader import read_paths
from tests.conversations.helpers import bedrock, brief, chat, lines, read


def log(*scripts, session=None):
    """One call for each script, whose last message is the reply."""
    calls = [bedrock({"messages": chat(s)[:-1]}, chat(s)[-1], n) for n, s in enumerate(scripts)]
    return [call | {"requestMetadata": {"session_id": session}} for call in calls] if session else calls


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        (
            ["u:Hi|a:Yo", "u:Hi|a:Yo", "u:Hi|a:Yo|u:A|a:B", "u:Hi|a:Yo|u:C|a:D"],
            ["u:Hi|a:Yo|u:A|a:B", "u:Hi|a:Yo|u:C|a:D"],
        ),
        (["u:1|a:2", "u:1|a:2|u:3|a:4", "u:3|a:4|u:5|a:6"], ["u:1|a:2|u:3|a:4|u:5|a:6"]),
        (
            ["u:1|a:2", "u:1|a:2|u:3|a:4", "u:1|a:2|u:3|a:X", "u:1|a:2|u:3|a:X|u:5|a:6"],
            ["u:1|a:2|u:3|a:4|a:X|u:5|a:6"],
        ),
        (["u:eg|a:eg|u:1|a:2", "u:eg|a:eg|u:3|a:4"], ["u:eg|a:eg|u:1|a:2", "u:eg|a:eg|u:3|a:4"]),
    ],
    ids=["same opening", "sliding window", "regenerated", "shared examples"],
)
def test_calls_without_a_session(scripts, expected):
    assert brief(read(log(*scripts))) == expected


def test_a_reply_that_is_reworded_in_the_history_counts_once():
    calls = log("u:When?|a:At nine [1]", "u:When?|a:At nine|u:Thanks|a:Bye", session="s")
    assert brief(read(calls)) == ["u:When?|a:At nine [1]|u:Thanks|a:Bye"]


def test_a_session_without_history_keeps_a_repeated_answer():
    assert brief(read(log("u:Yes|a:Sure?", "u:Yes|a:Sure?", session="s"))) == ["u:Yes|a:Sure?|u:Yes|a:Sure?"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from(["u:Yes|a:Ok", "u:Yes|a:No", "u:Hm|a:Ok"]), min_size=1, max_size=4),
        min_size=1,
        max_size=3,
    ),
    st.randoms(),
)
def test_each_turn_counts_once_whatever_the_order_of_the_log(talks, random):
    calls = log(*("|".join(talk[:end]) for end in range(1, 5) for talk in talks if end <= len(talk)))
    calls += calls[:1]
    random.shuffle(calls)
    assert sorted(brief(read(lines(*calls)))) == sorted("|".join(talk) for talk in talks)


def test_a_conversation_is_followed_across_files(tmp_path):
    opening = "u:Where is my parcel?|a:It left the depot at nine and should reach you today."
    first, second = log(opening, f"{opening}|u:Thanks|a:Bye")
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(lines(first).encode()))
    (tmp_path / "a.jsonl").write_text(lines(second))
    assert brief(read_paths([str(tmp_path)])) == [f"{opening}|u:Thanks|a:Bye"]
    # Read one at a time, as from a bucket, only a session says that they are one conversation.
    calls = log(opening, f"{opening}|u:Thanks|a:Bye", session="session-1")
    assert [(c.id, c.id_scope) for call in calls for c in read([call])] == [("session-1", "global")] * 2


def test_a_call_with_no_id_or_time_is_not_known_beyond_its_file():
    (found,) = read([{"request": {"messages": chat("u:Hi")}, "response": chat("a:Hello")[0]}])
    assert found.id_scope == "position"
