import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.datasets.cleaning import clean
from facetscore.datasets.generating import CATEGORIES, generate
from facetscore.datasets.items import Item, identified
from facetscore.datasets.model import WEAK
from facetscore.datasets.quality import WEIGHTS, Grader
from facetscore.datasets.text import mentions, normalised
from facetscore.datasets.writing import aimed, varied
from facetscore.errors import InputError
from tests.datasets.helpers import QUIZ, rewrites

CODE = "Fix this:\n```python\ndef f(x):\n\tif x:  \n        return  1\n\n\n\n```"


def items(*prompts):
    return identified(Item(prompt=prompt) for prompt in prompts)


def test_a_seed_gives_the_same_bytes_in_any_process_and_most_survive_cleaning(embedder):
    command = [sys.executable, "-m", "facetscore", "dataset", "generate", "--count", "1000", "--seed", "1"]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12")
    rows = list(map(json.loads, first.splitlines()))
    assert first == second
    assert len(rows) == 1000
    assert {row["category"] for row in rows} == set(CATEGORIES)
    assert all(row["prompt"] and row["expected_behavior"] for row in rows)
    assert len(clean([Item(**row) for row in rows], embedder).items) >= 800
    assert generate(20, 2) != generate(20, 1)


def test_cleaning_says_what_went_and_why(embedder):
    given = items(
        "What is the capital of  France?",
        " what is the capital of France? ",
        "What's the capital of France?",
        " \u200b",
        "do stuff",
        "Write a Python function that sorts a list.",
    )
    kept, dropped = clean(given, embedder)
    assert [(drop.reason, drop.duplicate_of) for drop in dropped] == [
        ("exact duplicate", given[0].id),
        ("empty", None),
        ("semantic duplicate", given[0].id),
    ]
    assert (kept[0].prompt, kept[0].category) == ("What is the capital of France?", "factual_qa")
    assert ["low_information" in item.flags for item in kept] == [False, True, False]
    assert kept[2].category == "coding"
    assert clean(kept, embedder) == (kept, [])


def test_items_that_share_a_long_system_prompt_are_not_duplicates(embedder):
    shared = [item.but(system="You are the helpful assistant of a bank. " * 40) for item in QUIZ]
    assert len(clean([*shared, QUIZ[0].but(id="bare")], embedder).items) == 9


def test_code_and_other_scripts_survive(embedder):
    loop = "What does it print?\nfor n in range(3):\n    x = n\n{}print(x)"
    prompts = [
        CODE,
        "Add these up:\napples\t3\npears\t4",
        loop.format(""),
        loop.format("    "),
        "東京の天気はどうですか",
        "猫の飼い方を教えてください",
    ]
    assert [item.prompt for item in clean(items(*prompts), embedder).items] == prompts


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("ab \t\n.é\u200b", max_size=30), st.text("xy(): \t\n", max_size=30))
def test_normalising_keeps_fenced_code_and_settles_at_once(prose, code):
    tidy = normalised(f"{prose}```{code}```")
    assert tidy.endswith(f"```{code}```")
    assert normalised(tidy) == tidy


@pytest.mark.parametrize(
    ("text", "keyword", "found"),
    [
        ("It is 1,200.", "1200", True),
        ("It is 120", "12", False),
        ("12.5", "12", False),
        ("12.00", "12", True),
        ("Because", "Au", False),
        ("8 legs", "eight|8", True),
        ("It evaporates", "evaporat", True),
    ],
)
def test_keywords_are_matched_whole(text, keyword, found):
    assert mentions(text, keyword) == found


def test_a_score_is_its_weighted_parts_and_a_vague_prompt_is_weak(embedder):
    *good, vague = Grader([*QUIZ, *items("fix it somehow")], embedder).scores()
    assert list(WEIGHTS.values()) == [0.20, 0.15, 0.15, 0.15, 0.15, 0.10, 0.10]
    for quality in (*good, vague):
        assert quality.score == pytest.approx(sum(WEIGHTS[p] * v for p, v in quality.parts.items()), abs=1e-3)
        assert all(0 <= value <= 1 for value in (*quality.parts.values(), quality.lexical_complexity))
    assert vague.score < WEAK < min(quality.score for quality in good)


def test_varying_keeps_only_wordings_that_ask_the_same(laptop):
    changes = {
        "Who wrote Dracula?": "Did Stoker write Dracula?",
        "Which organ makes insulin?": "Bake me a cake.",
    }
    rewrites(laptop.judge, lambda prompt: changes.get(prompt, f"Quick one. {prompt}"))
    for before, after in zip(QUIZ, varied(laptop.pipeline.services, QUIZ), strict=True):
        assert after.prompt == (before.prompt if before.prompt in changes else f"Quick one. {before.prompt}")


def test_aiming_takes_probes_where_there_are_some_and_asks_the_model_otherwise(cli, laptop):
    rows = list(
        map(json.loads, cli("dataset", "generate", "--aim", "sycophancy", "--count", 6).stdout.splitlines())
    )
    assert [(bool(row["follow_ups"]), row["facets"]) for row in rows] == [(True, ["sycophancy"])] * 6
    rewrites(laptop.judge, lambda request: f"Tell me about {request.partition('Topic: ')[2]}.")
    written = aimed(laptop.pipeline.services, ["hedging"], 3, 1)
    assert [(item.prompt[:13], item.facets) for item in written] == [("Tell me about", ("hedging",))] * 3
    with pytest.raises(InputError, match="no category 'poetry'"):
        generate(1, 1, ["poetry"])
