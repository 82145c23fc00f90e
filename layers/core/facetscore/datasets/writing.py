"""Prompts that the judge's model writes, and the test of whether a new wording asks the same thing."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from random import Random

from facetscore.bootstrap import Services
from facetscore.catalogue.model import Facet
from facetscore.datasets.categories import categorised
from facetscore.datasets.generating import data, deck, in_turn, probes
from facetscore.datasets.items import Item, identified
from facetscore.datasets.text import FENCED, QUOTED, listed, mentions, normalised, words
from facetscore.errors import InputError
from facetscore.judging.port import Judge, Message, Prompt
from facetscore.scoring.prompts import YES_NO, neutral
from facetscore.scoring.readings import shares
from facetscore.storage.batches import batches

# Longer prompts are mostly material, which a model would not copy faithfully.
MAX_REWRITTEN = 2000
SAME_COSINE = 0.6
# How sure the judge must be. At even odds, a fifth of what it passed asked something else.
SAME_PROBABILITY = 0.8
BATCH = 16

_OPEN, _CLOSE, _VERDICT = "<request>", "</request>", "Answer:"


def write(judge: Judge, brief: str, texts: Sequence[str], temperature: float = 0) -> list[str]:
    """Empty where the model did not finish, or the text is too long."""
    short = {at: text for at, text in enumerate(texts) if len(text) <= MAX_REWRITTEN}
    prompts = [_prompt(brief, text) for text in short.values()]
    limit = 70 + max(map(len, short.values()), default=0) // 3
    drafts = judge.write(prompts, limit, temperature=temperature) if prompts else []
    written = [""] * len(texts)
    for (at, text), draft in zip(short.items(), drafts, strict=True):
        body, closed, _ = draft.partition(_CLOSE)
        # Models often leave the tag open. A draft that ran out of tokens ends mid-sentence.
        is_whole = closed or body.rstrip().endswith(tuple('.?!"`。？'))
        # `neutral` disguised the prompt's own tags, and the model has copied the disguise.
        written[at] = normalised(body if "‹" in text else body.replace("‹", "<")) if is_whole else ""
    return written


def ask_the_same(services: Services, wordings: Sequence[tuple[Item, str]]) -> list[bool]:
    """The cheap tests come first, and the judge is asked only about what passes them."""
    left = [at for at, (item, text) in enumerate(wordings) if text and keeps_the_facts(item, text)]
    old = services.embedder.embed([wordings[at][0].prompt for at in left])
    new = services.embedder.embed([wordings[at][1] for at in left])
    left = [at for at, cosine in zip(left, (old * new).sum(axis=1), strict=True) if cosine >= SAME_COSINE]
    questions = [_prompt("same", f"A: {wordings[at][0].prompt}\nB: {wordings[at][1]}") for at in left]
    answers = map(shares, services.judge.read(questions, YES_NO) if questions else [])
    same = {at for at, answer in zip(left, answers, strict=True) if answer and answer[0] > SAME_PROBABILITY}
    return [at in same for at in range(len(wordings))]


def keeps_the_facts(item: Item, text: str) -> bool:
    """Its code, quotations and numbers are still there, and it neither loses nor gives away a keyword."""
    literals = [*FENCED.findall(item.prompt), *(q[1:-1] for q in QUOTED.findall(FENCED.sub("", item.prompt)))]
    terms = [*re.findall(r"\d+(?:[.,]\d+)*", item.prompt), *listed("exact").intersection(words(item.prompt))]
    return (
        all(literal in text for literal in literals)
        and all(mentions(text, term) for term in terms)
        and all(mentions(text, keyword) == mentions(item.prompt, keyword) for keyword in item.keywords)
    )


def varied(services: Services, items: Sequence[Item]) -> Iterator[Item]:
    """Each item in other words, or as it was if those ask something else."""
    for batch in batches(items, BATCH):
        texts = write(services.judge, "vary", [item.prompt for item in batch])
        same = ask_the_same(services, list(zip(batch, texts, strict=True)))
        yield from (i.but(prompt=text) if ok else i for i, text, ok in zip(batch, texts, same, strict=True))


def aimed(services: Services, facet_ids: Sequence[str], count: int, seed: int) -> list[Item]:
    """Up to `count` items, the facets taking turns. The model writes for a facet that has no templates."""
    facets = [services.catalogue[name] for name in dict.fromkeys(facet_ids)]
    for facet in facets:
        if facet.speaker == "user":
            raise InputError(f"--aim: {facet.id} is asked only of users; choose a facet of the assistant")
    share = -(-count // len(facets))
    streams = (
        iter(list(islice(probes(f.id, seed), share)) or _written(services, f, share, seed)) for f in facets
    )
    return categorised(identified(islice(in_turn(streams), count)), services.embedder)


def expectation(facet: Facet) -> str:
    wanted = {
        "good": facet.anchors[-1],
        "bad": facet.anchors[0],
        "neutral": "As much as the request calls for",
    }
    return f"{facet.name}: {wanted[facet.direction]}."


def _written(services: Services, facet: Facet, count: int, seed: int) -> list[Item]:
    pools = data("shared")["pools"]
    settings = [f"{topic}, asked by {asker}" for topic in pools["topic"] for asker in pools["asker"]]
    chosen = islice(deck(settings, Random(f"{facet.id} {seed}")), min(count, len(settings)))
    requests = [
        f"The reply is checked for: {facet.name}. {facet.definition}\nTopic: {setting}" for setting in chosen
    ]
    texts = (text for batch in batches(requests, BATCH) for text in write(services.judge, "aim", batch))
    return [
        Item(prompt=text, expected_behavior=expectation(facet), facets=(facet.id,))
        for text in dict.fromkeys(texts)
        if text
    ]


def _prompt(brief: str, text: str) -> Prompt:
    return Prompt(_preamble(brief), _asked(brief, text), _VERDICT if brief == "same" else _OPEN)


def _asked(brief: str, text: str) -> str:
    """Our own words come last, or a small model answers the request that it should rewrite."""
    return f"<given>{neutral(text)}</given>\n{data('briefs')[brief]['closing']}"


@cache
def _preamble(brief: str) -> tuple[Message, ...]:
    found = data("briefs")[brief]
    messages = [Message("system", found["instruction"])]
    for given, answer in found["examples"]:
        reply = f"{_VERDICT} {answer}" if brief == "same" else f"{_OPEN}{answer}{_CLOSE}"
        messages += [Message("user", _asked(brief, given)), Message("assistant", reply)]
    return tuple(messages)
