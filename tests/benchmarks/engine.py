"""The in-process engine alone, on many turns. It needs no embedder or probe, so random weights will do."""

import json
import random
import time

import torch

from facetscore.catalogue.loading import builtin_catalogue
from facetscore.judging.local.judge import LocalJudge
from facetscore.scoring import prompts
from facetscore.settings import load_settings
from tests.benchmarks.prefill import prefill_rate

TURNS, QUESTIONS, BATCH = 128, 55, 8

judge, facets, choose = LocalJudge(load_settings()), builtin_catalogue().facets, random.Random(0).sample
sentences = [example for facet in facets for example in facet.examples]


def turn():
    text = " ".join(choose(sentences, 4))
    return [prompts.STANDARD.prompt(text, facet.question) for facet in choose(facets, QUESTIONS)]


warm_up, *batches = ([p for _ in range(BATCH) for p in turn()] for _ in range(TURNS // BATCH + 1))
judge.read(warm_up, prompts.YES_NO)
before, start = judge.engine.tokens_computed, time.perf_counter()
for batch in batches:
    judge.read(batch, prompts.YES_NO)
seconds, tokens = time.perf_counter() - start, judge.engine.tokens_computed - before
rate = prefill_rate(judge.engine)
figures = {
    "questions_a_second": TURNS * QUESTIONS / seconds,
    "tokens_a_question": tokens / TURNS / QUESTIONS,
    "prefill_tokens_a_second": rate,
    "time_over_limit": seconds / (tokens / rate),
    "peak_gpu_gib": torch.cuda.max_memory_allocated() / 2**30,
}
print(json.dumps({name: round(value, 2) for name, value in figures.items()}))
