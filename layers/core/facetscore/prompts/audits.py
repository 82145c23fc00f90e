"""What the auditor is asked. A mark that it did not give is missing, never guessed."""

import re
from collections.abc import Mapping, Sequence

from facetscore.catalogue.model import Facet
from facetscore.conversations.model import Conversation
from facetscore.pipeline.recap import Recap
from facetscore.prompts.advisor import Advisor
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.model import Score
from facetscore.scoring.prompts import neutral, render

Marks = dict[str, float]

RESULT = {
    "completeness": "the findings miss nothing that stands out in the message",
    "grounding": "no reason or quote claims anything that the message does not hold",
    "structure": "each reason is one clear sentence that fits its level, with an apt quote",
}
SUMMARY = {
    "completeness": "it leaves out nothing important",
    "accuracy": "all that it says is true of the conversation",
    "concision": "it wastes no words",
    "coverage": "it names the key moments",
    "tags": "its tags are relevant",
}
_TASK = "You audit the work of a model that rates chat messages. Be strict and impartial."
_TURN_CHARACTERS, _TRANSCRIPT_CHARACTERS = 8000, 8000
_MARK = re.compile(r"([\w.-]+)[\"'*]*\s*:\s*[\"'*]*(\d+(?:\.\d+)?)")


def levels(advisor: Advisor, excerpt: Excerpt, facets: Sequence[Facet]) -> Marks:
    """The auditor's own levels. It sees neither the judge's nor any question under trial."""
    rubrics = {
        facet.id: " ".join([facet.definition, *(f"({n}) {a}" for n, a in enumerate(facet.anchors, 1))])
        for facet in facets
    }
    return _ask(advisor, _shown(excerpt), "Rate the message from 1 to 5 on each rubric", rubrics)


def result(advisor: Advisor, excerpt: Excerpt, scores: Sequence[Score]) -> Marks:
    findings = neutral("\n".join(map(finding, scores)))
    text = f"{_shown(excerpt)}\n<findings>\n{findings}\n</findings>"
    return _ask(advisor, text, "Mark the findings from 1 (not at all) to 5 (fully) on each point", RESULT)


def summary(advisor: Advisor, conversation: Conversation, recap: Recap) -> Marks:
    said = neutral(f"{recap.text}\nTags: {', '.join(recap.tags) or 'none'}")
    text = f"<conversation>\n{transcript(conversation, recap)}\n</conversation>\n<summary>{said}</summary>"
    return _ask(advisor, text, "Mark the summary from 1 (not at all) to 5 (fully) on each point", SUMMARY)


def finding(score: Score) -> str:
    quote = f' Quote: "{score.evidence.text}"' if score.evidence else ""
    reason = f" Reason: {score.rationale}" if score.rationale else ""
    level = f"{score.score} of 5, {score.anchor}" if score.score else "no answer"
    return f"{score.facet}: {level}.{quote}{reason}"


def transcript(conversation: Conversation, recap: Recap) -> str:
    """Of a long one, the first and last turns and the key moments."""
    count = len(conversation.turns)
    kept = {*range(min(count, 20)), *range(max(count - 20, 0), count), *(m.turn for m in recap.moments)}
    each = _TRANSCRIPT_CHARACTERS // len(kept)
    turns = ((n, turn) for n, turn in enumerate(conversation.turns) if n in kept)
    return neutral("\n".join(f"Turn {n}, {t.role}: {' '.join(t.content[:each].split())}" for n, t in turns))


def read_marks(reply: str, names: Sequence[str]) -> Marks:
    found = {name.lower(): float(mark) for name, mark in _MARK.findall(reply)}
    return {name: found[name] for name in names if 1 <= found.get(name, 0) <= 5}


def _shown(excerpt: Excerpt) -> str:
    turn = excerpt.turn.model_copy(update={"content": excerpt.turn.content[:_TURN_CHARACTERS]})
    return render(excerpt.model_copy(update={"turn": turn}))


def _ask(advisor: Advisor, text: str, order: str, points: Mapping[str, str]) -> Marks:
    listed = neutral("\n".join(f"{name}: {meaning}" for name, meaning in points.items()))
    form = ", ".join(f'"{name}": N' for name in points)
    question = f"{text}\n\n{order}:\n{listed}\n\nReply only with JSON: {{{form}}}"
    lead = f'{{"{next(iter(points))}":'
    return read_marks(advisor.reply(_TASK, question, lead, 14 * len(points), "}"), list(points))
