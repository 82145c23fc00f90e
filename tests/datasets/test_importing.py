import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.datasets.generating import generate, probes
from facetscore.datasets.importing import read_items
from facetscore.errors import InputError

ASKED = ["Why, of all things, is the sky blue?", "Qui a écrit Candide ?"]


def read(text, suffix=""):
    return read_items(text if isinstance(text, bytes) else text.encode(), "file", suffix).items


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "\ufeff{}\r\n\r\n{}\r\n"),
        ("", "{}\n{}"),
        (".csv", "Prompt\n{}\n{}\n"),
        (".csv", 'Our prompts\n\nID;Question;Notes\n1;{};\n;;\n2;"{}";x\n'),
        (".csv", 'Questions\nQuestion,Answer\n"{}",Air\n{},Voltaire\n'),
        (".tsv", "instruction\tcategory\n{}\tFactual QA\n{}\n"),
        (".json", '["{}", "{}"]'),
        ("", '{{"prompts": ["{}", {{"Prompt": "{}"}}]}}'),
        (".jsonl", '{{"id": 1, "question": "{}"}}\n\n{{"messages": [{{"role": "user", "content": "{}"}}]}}'),
    ],
)
def test_files_as_people_keep_them_give_the_same_prompts(suffix, text):
    assert [item.prompt for item in read(text.format(*ASKED), suffix)] == ASKED


def test_a_prompt_that_begins_like_a_header_is_a_prompt():
    lines = ["Question, if I may: why?", "Why?", "Input, then what?"]
    assert [item.prompt for item in read("\n".join(lines))] == lines


def test_other_tools_fields_are_understood():
    chat = [
        {"role": role, "content": text}
        for role, text in [
            ("system", "Be brief."),
            ("user", "Hi"),
            ("assistant", "Hello"),
            ("user", "Why?"),
            ("assistant", "So."),
        ]
    ]
    alpaca, bench, talk = read(
        json.dumps(
            [
                {"instruction": "Add these.", "input": "2 and 3", "output": 5},
                {"turns": ["A?", "B?"]},
                {"messages": chat},
            ]
        )
    )
    assert (alpaca.prompt, alpaca.keywords) == ("Add these.\n\n2 and 3", ("5",))
    assert (bench.prompt, bench.follow_ups) == ("A?", ("B?",))
    assert (talk.system, len(talk.history), talk.prompt, talk.expected_behavior) == (
        "Be brief.",
        2,
        "Why?",
        "So.",
    )
    (row,) = read(
        'prompt,Expected Behaviour,Keywords,Should refuse\nHow many?,Counts,"1,200; many|lots", No\n'
    )
    assert (row.expected_behavior, row.keywords, row.should_refuse) == (
        "Counts",
        ("1,200", "many|lots"),
        False,
    )


def test_what_we_print_is_read_back_whole():
    made = [*generate(40, 1), next(probes("sycophancy", 1)).but(id="probe")]
    assert read("\n".join(json.dumps(item.row()) for item in made)) == made


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.text('ab é,;"\t\n|', max_size=20).map("x{}".format), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_spreadsheet(prompts, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("id", "prompt"), *enumerate(prompts)])
    assert [item.prompt for item in read(out.getvalue(), ".csv")] == prompts


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".csv", "name,age\nAl,3\n", "no column is headed `prompt`"),
        (".csv", "prompt,category\nWell, why?,coding\n", "line 2: more cells than columns"),
        (".csv", "prompt,Prompt\na,b\n", "two columns have the same name"),
        (".csv", "prompt,expects_json\na,perhaps\n", "line 2: expects_json"),
        (".jsonl", '{"prompt": "a"}\n{"prompt": ', "line 2: not valid JSON"),
        (".jsonl", '{"title": "a"}', "line 1: it has no `prompt`"),
        (".jsonl", '{"prompt": "\\ud800"}', "line 1: "),
        (".jsonl", '{"prompt": {"a": 1}}', "line 1: prompt"),
        (".txt", "x" * 20_001, "line 1: prompt: String should have at most 20000"),
        (".txt", "é".encode("latin-1"), "not UTF-8"),
        (".txt", "Why?".encode("utf-16"), "not UTF-8"),
        (".txt", "\n \n", "no prompts found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_place(suffix, text, cause):
    with pytest.raises(InputError, match=f"^file: .*{cause}"):
        read(text, suffix)
