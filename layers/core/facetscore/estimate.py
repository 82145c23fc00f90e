"""What a run would cost, found without showing the judge any of the user's text."""

import time
import uuid
from collections.abc import Iterable
from datetime import timedelta

from pydantic import BaseModel

from facetscore.conversations.model import Conversation
from facetscore.errors import JudgeUnavailableError
from facetscore.run import Run
from facetscore.scoring import prompts
from facetscore.scoring.view import View

CHARACTERS_A_TOKEN = 4
# Assumed, since only the judge's answers can tell: how much of the gates' room fills, and the tokens that
# grading and explaining add to a question, counting a written token as several read ones.
GATES_FILL = 0.7
GRADING_TOKENS = 4
EXPLANATION_TOKENS = 120
EXPLAINED_A_TURN = 1.5


class Estimate(BaseModel):
    turns: int = 0
    questions: int = 0
    questions_at_most: int = 0
    tokens: int = 0
    # None if the judge cannot be reached.
    seconds: int | None = None

    def __str__(self) -> str:
        duration = "unknown, as the judge does not answer"
        if self.seconds is not None:
            duration = f"about {timedelta(seconds=self.seconds)} with nothing cached"
        return (
            f"turns      {self.turns:,}\n"
            f"questions  about {self.questions:,}, at most {self.questions_at_most:,}\n"
            f"tokens     about {self.tokens:,}\n"
            f"time       {duration}"
        )


def estimate(run: Run, conversations: Iterable[Conversation]) -> Estimate:
    catalogue, mode = run.services.catalogue, run.services.settings.explain
    typical = sum(len(facet.question) for facet in catalogue.facets) / len(catalogue.facets)
    result, questions, tokens = Estimate(), 0.0, 0.0
    for excerpt, plan in run.plans(conversations):
        windows = View(excerpt).windows.values()
        room = min(plan.room, sum(len(gate.candidates) for gate in plan.gates))
        facets = len(plan.picks) + GATES_FILL * room
        asked = facets + len(plan.gates)
        explained = {"none": 0, "notable": min(EXPLAINED_A_TURN, facets / 10), "all": facets}[mode]
        characters = sum(map(len, windows)) + len(windows) * asked * typical
        tokens += characters / CHARACTERS_A_TOKEN + facets * GRADING_TOKENS + explained * EXPLANATION_TOKENS
        questions += asked
        result.turns += 1
        result.questions_at_most += len(plan.picks) + len(plan.gates) + room
    result.questions, result.tokens = round(questions), round(tokens)
    if rate := tokens_a_second(run):
        result.seconds = round(tokens / rate)
    return result


def tokens_a_second(run: Run) -> float | None:
    """Time the judge on a turn of our own that no cache can hold."""
    leads = [facet.question for facet in run.services.catalogue.facets[:40]]
    text = f"{uuid.uuid4().hex[:8]} " + "Could you tell me when my order will arrive? It is late. " * 8
    try:
        examiner = run.services.scorer.examiner
        examiner.probe()
        start = time.perf_counter()
        examiner.judge.read([examiner.wording.prompt(text, lead) for lead in leads], prompts.YES_NO)
    except JudgeUnavailableError:
        return None
    return (len(text) + sum(map(len, leads))) / CHARACTERS_A_TOKEN / (time.perf_counter() - start)
