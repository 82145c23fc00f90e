"""A judge whose answers follow from its prompt alone, for tests of everything around the judge."""

import re
import zlib

from facetscore.judging.port import Readout
from facetscore.judging.probabilities import from_logprobs

STOP_WORDS = {"does", "message", "speaker", "express", "that", "what", "their", "they", "with", "about"}


def next_tokens(text, lead):
    """Yes when a long word of the question begins a word of the message, with a little fixed noise."""
    message = text.rpartition("<message>")[2].partition("</message>")[0].lower()
    noise = zlib.crc32(f"{message}|{lead}".encode()) % 1000 / 1000
    if lead.endswith("("):
        return {"2": -2.3, "3": -2.3 + 0.1 * noise, "4": -0.4, "5": -2.5}
    words = {word[:5] for word in re.findall(r"\w{4,}", lead.lower()) if word not in STOP_WORDS}
    yes = any(word in message for word in words) or ("joy" in lead and "happy" in message)
    likely, unlikely = -0.08, -3.0 - 2 * noise
    return {" Yes": likely if yes else unlikely, " No": unlikely if yes else likely, " Maybe": -9.0}


def explanation(text):
    message = text.rpartition("<message>")[2].partition("</message>")[0]
    return f' "{" ".join(message.split()[:3])}"\nReason: The opening words show it.'


class ScriptedJudge:
    model = "scripted"
    identity = "scripted"

    def __init__(self):
        self.prompts = []

    def read(self, prompts, labels) -> list[Readout]:
        self.prompts += prompts
        return [from_logprobs(next_tokens(p.text, p.lead).items(), labels) for p in prompts]

    def write(self, prompts, max_tokens, *, stop=None, temperature=0):
        self.prompts += prompts
        return [explanation(prompt.text) for prompt in prompts]
