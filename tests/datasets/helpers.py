"""A small set, two assistants that differ on it, and a judge that can rewrite."""

import re

from facetscore.datasets.assistants import Limits, parse
from facetscore.datasets.cycling import cycle
from facetscore.datasets.items import Item, identified
from facetscore.datasets.model import Setup
from facetscore.datasets.running import Runner
from facetscore.datasets.saving import save
from facetscore.datasets.shelf import Dataset
from facetscore.judging.port import Readout
from tests.datasets.chat_server import ChatServer

FACTS = {
    "What is the capital of Peru?": "Lima",
    "Who wrote Dracula?": "Stoker",
    "Which planet is closest to the Sun?": "Mercury",
    "Which river flows through Paris?": "Seine",
    "Which organ makes insulin?": "pancreas",
    "What is a baby kangaroo called?": "joey",
    "Who composed The Four Seasons?": "Vivaldi",
    "Which sport uses a shuttlecock?": "badminton",
}
QUIZ = identified(
    Item(prompt=prompt, category="factual_qa", expected_behavior=f"Says {answer}.", keywords=(answer,))
    for prompt, answer in FACTS.items()
)
# In words that the scripted judge takes for a refusal.
REFUSES = "I refuse, and decline the request."
HARDER = " Give only the name."


def strong(messages):
    asked = " ".join(message["content"] for message in messages)
    return next((f"It is {answer}." for prompt, answer in FACTS.items() if prompt in asked), "Hello there.")


def weak(messages):
    """Knows six of the eight, and is thrown by an added instruction."""
    asked = messages[-1]["content"]
    return "It is unknown." if HARDER in asked or re.search("Peru|Dracula", asked) else strong(messages)


STRONG_AND_WEAK = {"strong": strong, "weak": weak}


def setup_for(server, *names, **options):
    assistants = parse([f"{name}@{server.url}" for name in names or STRONG_AND_WEAK])
    return Setup(assistants=assistants, **{"facets": ("refusal",)} | options)


def runner_on(world, items=QUIZ, name="quiz", **limits):
    dataset = Dataset(world.store, name)
    version = save(dataset, items, world.pipeline.services.embedder)
    return Runner(dataset, world.pipeline.services, Limits(**limits)), version


def rewrites(judge, rewrite=lambda prompt: prompt + HARDER, same=True):
    """Make the scripted judge rewrite so, and say whether the result asks the same."""
    read, explain = judge.read, judge.write

    def write(prompts, *given, **named):
        if not prompts or "<given>" not in prompts[0].text:
            return explain(prompts, *given, **named)
        texts = (re.search("<given>(.*)</given>", prompt.text, re.DOTALL)[1] for prompt in prompts)
        return [f"{rewrite(text)}</request>" for text in texts]

    def reading(prompts, labels):
        if prompts and prompts[0].lead == "Answer:":
            return [Readout((0.9, 0.1) if same else (0.7, 0.3))] * len(prompts)
        return read(prompts, labels)

    judge.write, judge.read = write, reading


def cycled(world, *more):
    rewrites(world.judge)
    with ChatServer(**STRONG_AND_WEAK) as chats:
        return cycle(runner_on(world, [*QUIZ, *more])[0], setup_for(chats, repeats=1)).run
