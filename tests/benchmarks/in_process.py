"""The in-process judge against one question at a time, and against the limit set by its prefill rate."""

import json
import time

from facetscore.bootstrap import Services
from facetscore.conversations.model import Conversation
from facetscore.conversations.reader import read_paths
from facetscore.judging.port import Prompt
from facetscore.run import Run
from facetscore.scoring import prompts
from facetscore.settings import load_settings
from tests.benchmarks.prefill import prefill_rate

services = Services(load_settings(judge="transformers", cache=False, explain="none"))
judge, engine = services.judge, services.judge.engine


def timed(action):
    tokens, start = engine.tokens_computed, time.perf_counter()
    action()
    return time.perf_counter() - start, engine.tokens_computed - tokens


def one_at_a_time(asked):
    for prompt in asked:
        engine.forget()
        judge.read([prompt], prompts.YES_NO)


rate = prefill_rate(engine)
# Without the shared examples, which would only add to the cost of asking one at a time.
context = judge.tokenizer.decode(
    judge.tokenizer.encode("My parcel is late and nobody has told me why. " * 30)[:200],
    clean_up_tokenization_spaces=False,
)
questions = [
    Prompt(prompts.STANDARD.preamble[:1], context, facet.question)
    for facet in services.catalogue.facets[::10][:40]
]
packed, _ = timed(lambda: judge.read(questions, prompts.YES_NO))
single, _ = timed(lambda: one_at_a_time(questions))

run = Run(services)
work = list(run.plans(c for c in read_paths(["examples/support-chat.json"]) if isinstance(c, Conversation)))[
    :16
]
scores = []
seconds, tokens = timed(lambda: scores.extend(s for turn in run.score_plans(work) for s in turn.scores))
figures = {
    "packed_vs_one_at_a_time": single / packed,
    "prefill_tokens_a_second": rate,
    "scores_a_second": len(scores) / seconds,
    "tokens_a_score": tokens / len(scores),
    "time_over_limit": seconds / (tokens / rate),
}
print(json.dumps({"model": judge.model, **{name: round(value, 2) for name, value in figures.items()}}))
