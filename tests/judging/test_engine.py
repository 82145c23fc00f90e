"""Packing, on a small real model in float32, against the model's own forward pass."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from facetscore.errors import SetupError
from facetscore.judging.local import loading
from facetscore.judging.local.engine import Engine
from facetscore.judging.local.judge import LocalJudge
from facetscore.judging.local.tree import ROOT, TokenTree
from facetscore.judging.port import Prompt
from facetscore.scoring import prompts
from facetscore.scoring.readings import log_odds
from facetscore.settings import load_settings
from tests.support.servers import SMALL_MODEL

ASKED = [
    Prompt(prompts.STANDARD.preamble[:1], text, f"Does the message express {feeling}?")
    for text in ("I am so happy today.", "I am so sorry for your loss.", "Where is it?")
    for feeling in ("joy", "sadness", "a wish to know")
]


@pytest.fixture(scope="module")
def judge():
    return LocalJudge(load_settings(judge_model=SMALL_MODEL, judge_precision="float32"))


@pytest.fixture(scope="module")
def model(judge):
    """The same weights, with nothing of ours in them."""
    return AutoModelForCausalLM.from_pretrained(judge.folder, dtype=torch.float32)


@pytest.fixture(scope="module")
def one_at_a_time(judge, model):
    with torch.inference_mode():
        passes = [model(torch.tensor([tokens], device=model.device)) for tokens in judge.tokens(ASKED)]
    return torch.stack([done.logits[0, -1].log_softmax(-1)[:500].cpu() for done in passes])


@pytest.mark.parametrize(
    ("capacity", "pass_size"), [(4096, 256), (4096, 17), (75, 32)], ids=["packed", "split", "evicted"]
)
def test_packed_readouts_equal_those_taken_one_at_a_time(judge, one_at_a_time, capacity, pass_size):
    packed = Engine(judge.engine.model, capacity, pass_size).logprobs(judge.tokens(ASKED), list(range(500)))
    assert torch.allclose(torch.tensor(packed), one_at_a_time, atol=1e-3)


def test_a_later_question_computes_only_its_own_tokens(judge):
    judge.read(ASKED[:1], prompts.YES_NO)
    before = judge.engine.tokens_computed
    judge.read([ASKED[0]._replace(lead="Does the message express fear?")], prompts.YES_NO)
    assert judge.engine.tokens_computed - before == 2


def test_replies_written_side_by_side_equal_the_models_own(judge, model):
    asked = judge.tokens([ASKED[0], ASKED[4]])
    alone = [
        model.generate(torch.tensor([t], device=model.device), max_new_tokens=3, do_sample=False)
        for t in asked
    ]
    together = judge.engine.generate(asked, 3, 0, lambda reply: reply[-1] == judge.tokenizer.eos_token_id)
    assert together == [
        tokens[0, len(prompt) :].tolist() for tokens, prompt in zip(alone, asked, strict=True)
    ]


@pytest.mark.skipif(not loading.choose("auto")[2], reason="this hardware has no 8-bit path")
def test_eight_bits_stay_close_to_full_precision(judge):
    quick = LocalJudge(load_settings(judge_model=SMALL_MODEL, judge_precision="int8"))
    exact, rounded = ([log_odds(r) for r in j.read(ASKED, prompts.YES_NO)] for j in (judge, quick))
    assert rounded == pytest.approx(exact, abs=0.4)


def test_a_folder_without_a_model_names_the_fix(tmp_path):
    with pytest.raises(SetupError, match="FACETSCORE_JUDGE_MODEL"):
        LocalJudge(load_settings(judge_model=str(tmp_path))).read(ASKED, prompts.YES_NO)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 1), max_size=6), max_size=10))
def test_a_search_finds_the_longest_known_beginning_whatever_came_before(sequences):
    tree, known = TokenTree(), {(): ROOT}
    for sequence in sequences:
        length = max(n for n in range(len(sequence) + 1) if tuple(sequence[:n]) in known)
        assert tree.find(sequence) == (known[tuple(sequence[:length])], length)
        known |= {tuple(sequence[:n]): tree.add(sequence[:n]) for n in range(len(sequence) + 1)}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=8), st.data())
def test_a_token_sees_exactly_its_own_prefix(sequences, data):
    tree = TokenTree()
    ends = [tree.add(sequence) for sequence in sequences]
    start = data.draw(st.integers(0, len(tree) - 1))
    columns, mask = tree.visibility(start, len(tree))
    for sequence, end in zip(sequences, ends, strict=True):
        if end >= start:
            assert [
                tree.tokens[c] for c, seen in zip(columns, mask[end - start], strict=True) if seen
            ] == sequence
