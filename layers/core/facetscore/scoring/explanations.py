"""Rationales and quotes. A score stands whether or not its explanation can be read."""

import re
from collections.abc import Sequence

from facetscore.catalogue.model import Catalogue, Facet
from facetscore.scoring import prompts
from facetscore.scoring.examiner import Examiner
from facetscore.scoring.model import Evidence, Score
from facetscore.scoring.quotes import denies, locate
from facetscore.scoring.view import View
from facetscore.settings import Explain

NOTABLE_A_TURN = 3
MAX_WORDS = 30
_MAX_TOKENS = 56
# A second greedy try would repeat the first.
_TEMPERATURES = (0, 0.5)
_WRAPPING = re.compile(r"<think>.*?(?:</think>|$)|```\w*|\*\*", re.DOTALL)


def chosen(scores: Sequence[Score], mode: Explain) -> list[Score]:
    """The scores of one turn that get an explanation: safety first, then the most marked."""
    if mode != "notable":
        return [score for score in scores if mode == "all" and score.status == "scored"]
    return sorted((score for score in scores if score.notable), key=by_interest)[:NOTABLE_A_TURN]


def by_interest(score: Score) -> tuple[bool, float, str]:
    expected = score.expected or 0
    # A quality is notable for being low.
    strength = 6 - expected if score.notable and (score.score or 0) <= 2 else expected
    return score.category != "safety", -strength, score.facet


def explain(
    examiner: Examiner, work: Sequence[tuple[View, Sequence[Score]]], catalogue: Catalogue, mode: Explain
) -> list[list[Score]]:
    results = [{score.facet: score for score in scores} for _, scores in work]
    pending = [
        (view, score, result)
        for (view, scores), result in zip(work, results, strict=True)
        for score in chosen(scores, mode)
    ]
    lead = examiner.wording.explain_lead
    for temperature in _TEMPERATURES:
        asked = [
            (view.text_of(score.reading), lead(catalogue[score.facet], score.score or 1))
            for view, score, _ in pending
        ]
        replies = examiner.write(asked, _MAX_TOKENS, temperature)
        for (view, score, result), reply in zip(pending, replies, strict=True):
            quote, rationale = parse(reply)
            evidence = _evidence(view, score, catalogue[score.facet], quote) or result[score.facet].evidence
            result[score.facet] = score.model_copy(update={"rationale": rationale, "evidence": evidence})
        pending = [
            (view, score, result) for view, score, result in pending if not result[score.facet].rationale
        ]
    return [list(result.values()) for result in results]


def parse(reply: str) -> tuple[str, str | None]:
    """The quoted words, and the rationale."""
    words, _, reason = _WRAPPING.sub("", reply).partition(prompts.REASON)
    quoted = re.search(r'["“]+(.+?)(?:["”]|$)', words, re.MULTILINE)
    sentence = reason.strip().partition("\n")[0].split()
    rationale = " ".join(sentence[:MAX_WORDS]) + ("…" if len(sentence) > MAX_WORDS else "")
    return quoted[1] if quoted else "", rationale or None


def _evidence(view: View, score: Score, facet: Facet, quote: str) -> Evidence | None:
    content = view.excerpt.turn.content
    start, end = view.span_of(score.reading)
    if not (found := locate(quote, prompts.neutral(content[start:end]))):
        return None
    start, end = start + found[0], start + found[1]
    absent = facet.kind == "presence" and score.score == 1
    # Nothing shows that a thing is absent, short of a denial.
    if absent and not denies(content[start:end]):
        return None
    return Evidence(text=content[start:end], start=start, end=end, polarity="absent" if absent else "present")
