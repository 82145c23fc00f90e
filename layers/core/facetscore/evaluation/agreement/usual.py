"""The usual way to ask a judge, for comparison: one call a facet, rubric first, a JSON score back."""

import re
from collections.abc import Sequence

from facetscore.catalogue.model import Facet
from facetscore.judging.port import Judge, Message, Prompt
from facetscore.scoring import prompts
from facetscore.scoring.excerpt import Excerpt

_PREAMBLE = (Message("system", "You are a careful, impartial evaluator of conversations."),)


def rubric(facet: Facet) -> str:
    levels = "\n".join(f"{level}: {anchor}" for level, anchor in enumerate(facet.anchors, 1))
    return f"Rate the message for {facet.name.lower()}. {facet.definition}\n{levels}"


def usual_levels(judge: Judge, asked: Sequence[tuple[Excerpt, Facet]]) -> list[int | None]:
    request = 'Reply in JSON: {"score": <1 to 5>, "reason": "<one sentence>"}'
    # The reply is begun as a JSON mode would begin it, and cut once the score is out.
    calls = [
        Prompt(_PREAMBLE, f"{rubric(facet)}\n\n{prompts.render(excerpt)}\n\n{request}", '{"score":')
        for excerpt, facet in asked
    ]
    found = (re.search("[1-5]", reply) for reply in judge.write(calls, 2))
    return [int(level[0]) if level else None for level in found]
