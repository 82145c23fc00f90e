"""The contenders that need no other library. Each heat runs in a process of its own, on a job from stdin."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, cast

from pydantic import BaseModel

from facetscore.bootstrap import Services
from facetscore.catalogue.model import Facet
from facetscore.evaluation.agreement.usual import rubric
from facetscore.judging.framing import TEMPLATE_OPTIONS
from facetscore.judging.probabilities import from_logprobs
from facetscore.judging.servers.base import TOP_LOGPROBS, first_position
from facetscore.judging.servers.client import Client
from facetscore.routing.plan import Plan
from facetscore.run import Run
from facetscore.scoring import prompts
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.readings import shares
from facetscore.settings import Explain, load_settings

Contender = Literal["explain-none", "explain-notable", "explain-all", "one-token", "geval"]
Work = list[tuple[Excerpt, list[Facet]]]


class Job(BaseModel):
    contender: Contender
    url: str
    model: str
    concurrency: int
    work: Work


class Outcome(BaseModel):
    seconds: float
    # A figure that rises with the facet, for each score asked for. None where none was given.
    values: list[float | None]
    explained: int = 0


def ours(job: Job) -> Outcome:
    explain = cast(Explain, job.contender.removeprefix("explain-"))
    settings = load_settings(
        judge="vllm", judge_url=job.url, judge_model=job.model, explain=explain, cache=False
    )
    run = Run(Services(settings))
    plans = [(excerpt, Plan.requested(facet.id for facet in facets)) for excerpt, facets in job.work]
    start = time.perf_counter()
    scores = [score for turn in run.score_plans(plans) for score in turn.scores]
    return Outcome(
        seconds=time.perf_counter() - start,
        values=[score.expected for score in scores],
        explained=sum(score.rationale is not None for score in scores),
    )


def one_token(job: Job) -> Outcome:
    """The strongest simple rival: the turn first so that it is cached, the full rubric, one digit back."""
    client = Client(load_settings(judge="vllm", judge_concurrency=job.concurrency), job.url)

    def ask(excerpt: Excerpt, facet: Facet) -> float | None:
        text = f"{prompts.render(excerpt)}\n\n{rubric(facet)}\nAnswer with one digit."
        request = {
            "model": job.model,
            "messages": [{"role": "user", "content": text}],
            "max_tokens": 1,
            "temperature": 0,
            "logprobs": True,
            "top_logprobs": TOP_LOGPROBS,
            "chat_template_kwargs": TEMPLATE_OPTIONS,
        }
        reply = client.json("/v1/chat/completions", request)["choices"][0]
        levels = shares(from_logprobs(first_position(reply["logprobs"]["content"]), "12345"))
        return sum(level * p for level, p in enumerate(levels, 1)) if levels else None

    start = time.perf_counter()
    with ThreadPoolExecutor(job.concurrency) as pool:
        values = list(pool.map(lambda pair: ask(*pair), [(e, f) for e, facets in job.work for f in facets]))
    return Outcome(seconds=time.perf_counter() - start, values=values)


if __name__ == "__main__":
    given = Job.model_validate_json(sys.stdin.read())
    print((one_token if given.contender == "one-token" else ours)(given).model_dump_json())
