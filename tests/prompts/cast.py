"""A scripted judge that heeds its prompts, an auditor that knows the truth, and what they work on."""

import json
import re

from facetscore.judging.port import Readout
from facetscore.pipeline.recap import get_recap
from facetscore.prompts import promotion
from facetscore.prompts.cases import read_files
from facetscore.prompts.desk import Desk
from facetscore.prompts.policy import Policy
from facetscore.prompts.roles import candidate
from tests.pipeline.worlds import chat, lines
from tests.support.scripted import ScriptedJudge

# The scripted judge says Yes when a long word of the question is in the message. People see anger in both.
MISSED, FOUND, CALM = "I am furious, case {}.", "Such anger, case {}.", "Hello, case {}."
ANGER = "facet:anger"
BETTER, BLIND = "Is there anger, or is someone furious?", "Is it about zebras?"
NAYSAYER = "Always answer No."
PROPOSALS = [BLIND, BETTER, "Is there anger here?", "Is it about otters?", "Is it a hello?"]


class Judge(ScriptedJudge):
    def read(self, prompts, labels):
        answers = super().read(prompts, labels)
        return [
            Readout((0.001, 0.99)) if NAYSAYER in prompt.preamble[0].content and len(labels) == 2 else answer
            for prompt, answer in zip(prompts, answers, strict=True)
        ]

    def write(self, prompts, max_tokens, **options):
        plain = super().write(prompts, max_tokens, **options)
        return [self._write(prompt) or reply for prompt, reply in zip(prompts, plain, strict=True)]

    def _write(self, prompt):
        if prompt.lead == "Summary:":
            return " A vivid account." if "vivid" in prompt.preamble[0].content else " Stuff happened."
        if prompt.lead == "1." or prompt.lead.startswith("{"):
            return Auditor()([{"content": prompt.text}]).removeprefix(prompt.lead)
        return ' "case"\nReason: Unicorns did it.' if "Invent" in prompt.lead else None


class Auditor:
    def __init__(self):
        self.proposals, self.briefs = PROPOSALS, []

    def __call__(self, messages):
        text = messages[-1]["content"]
        if "numbered list" in text:
            self.briefs.append(text)
            return "\n".join(f"{n}. {proposal}" for n, proposal in enumerate(self.proposals, 1))
        names = re.findall(r'"([\w-]+)": N', text)
        if "<summary>" in text:
            return json.dumps(dict.fromkeys(names, 5 if "vivid" in text else 1 if "Stuff" in text else 3))
        if "<findings>" in text:
            return json.dumps(dict.fromkeys(names, 4) | {"grounding": 1 if "Unicorns" in text else 5})
        is_angry = re.search("furious|anger", text.partition("</message>")[0])
        levels = {"anger": 4 if is_angry else 1, "politeness": 2}
        return json.dumps({name: levels.get(name, 1) for name in names})


def staff(world, auditor=None):
    """Give the world the judge that heeds its prompts, and perhaps an auditor."""
    world.judge = Judge()
    for pipeline in world.pipelines:
        pipeline.services.judge = world.judge
        if auditor:
            changes = {"auditor_url": auditor.server.url, "auditor_model": "large"}
            pipeline.services.settings = pipeline.services.settings.model_copy(update=changes)
    return world


def said(count, kinds=(MISSED, FOUND, CALM)):
    return [kinds[n % len(kinds)].format(n) for n in range(count)]


def traffic(world, texts):
    world.upload("uploads/traffic.jsonl", lines(*(chat(f"t{n}", text) for n, text in enumerate(texts))))
    world.drain()


def labels(folder, count=120, kinds=(MISSED, FOUND, CALM)):
    rows = (f'"{text}",{int(not text.startswith("Hello"))}' for text in said(count, kinds))
    (path := folder / "labels.csv").write_text("\n".join(["text,anger", *rows]))
    return path


def desk(world, file=None, **policy):
    made = Desk(world.pipeline, Policy(**policy), "test", seed="1")
    if file:
        made.files = read_files([file], made.catalogue, "all", {})
    return made


def add(world, role, text):
    at = desk(world)
    return at.registry.add(candidate(role, text, "a person", at.lineup, at.catalogue))


def force(world, role, text):
    version = add(world, role, text)
    promotion.force(desk(world), version)
    return version.id


def active(world, role):
    return desk(world).live.active(role)


def anger(world, head, turn=0):
    return next(score for score in world.scores(head) if (score.facet, score.turn) == ("anger", turn))


def summary(world, head):
    return get_recap(world.store, head)
