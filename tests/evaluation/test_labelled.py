import json

import pytest

from facetscore.errors import InputError
from facetscore.evaluation.evidence.spans import Span, read_spans
from facetscore.evaluation.labelled import read_labelled

ROWS = [
    {"id": "a", "turns": [{"role": "user", "content": "Oh, great"}], "labels": {"sarcasm": 1, "joy": 2.5}},
    {"id": "b", "turns": [{"role": "assistant", "content": "Hi"}], "labels": {"sarcasm": 0}, "weight": 1.5},
]
LINES = "\n".join(map(json.dumps, ROWS))
HEADER = "id,role,text,sarcasm,joy,weight"


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.jsonl", "\ufeff" + LINES.replace("user", " Customer").replace(": 0}", ': 0, "joy": null}')),
        ("a.csv", f'{HEADER},notes\na,user,"Oh, great",1,2.5,,odd\nb,assistant,Hi,0,,1.5\n'),
        ("a.CSV", f"March\n{HEADER.replace(',', ';')}\na;Customer;Oh, great;Y;2,5\nb ;BOT;Hi;no;N/A;1,5"),
        ("a.csv", f'```\n{HEADER}\na,user,"Oh, great",１,2.5E+00\n{HEADER}\nb,agent,Hi,0,NaN,1.5\n```'),
    ],
)
def test_labels_read_the_same_however_they_were_saved(saved, name, text):
    assert read_labelled(saved(name, text)) == read_labelled(saved("a.jsonl", LINES))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "text,joy\nI give it 4,5,1", "line 2: more cells than the header"),
        ("a.csv", "text,joy,Joy\nHi,1,0", "line 1: two columns are called 'joy'"),
        ("a.csv", "text,joy,anger\nHi,1,high", "line 2: labels.anger: Input should be a valid number"),
        ("a.csv", "id,text,joy\nc1,Hi,1\nc1,Bye,0", "line 3: another turn has this id"),
        ("a.csv", "utterance,joy\nHi,1", "no header"),
        ("a.jsonl", f"{LINES}\n{{", "line 3: not valid JSON"),
        ("a.jsonl", LINES.replace("user", "Ana"), "line 1: turns.0.role"),
        ("a.jsonl", LINES.replace("Hi", "Olé").encode("cp1252"), "line 2: not UTF-8"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cause(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        read_labelled(saved(name, text))


def test_the_scale_may_be_stated_by_an_editor_that_adds_a_mark(saved):
    saved("a.meta.json", '\ufeff{"labels": {"joy": {"kind": "graded", "scale": [0, 10]}}}')
    assert read_labelled(saved("a.jsonl", LINES)).labels["joy"].scale == (0, 10)


def test_spans_may_be_a_table_or_an_array(saved):
    spans = [{"text": "sore head", "intensity": "high"}, {"text": "fever", "polarity": "absent"}]
    array = json.dumps([{"id": 1, "evidence": spans}, {"id": 2, "evidence": []}], indent=1)
    table = "ID;Text;Polarity;Intensity\r\n1;sore head;;High\r\n2;;;\r\n1;fever;Absent;\r\n"
    expected = {"1": [Span(**span) for span in spans], "2": []}
    assert read_spans(saved("a.json", array)) == read_spans(saved("a.csv", table)) == expected
    with pytest.raises(InputError, match="no scores and no spans"):
        read_spans(saved("a.jsonl", ""))
