"""What all server judges share. A subclass only speaks its server's protocol."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

from facetscore.errors import JudgeError
from facetscore.judging.framing import Framing
from facetscore.judging.port import Prompt, Readout
from facetscore.judging.probabilities import from_logprobs, from_samples
from facetscore.judging.servers.client import Client
from facetscore.settings import Settings

TOP_LOGPROBS = 20


class Sampling(NamedTuple):
    max_tokens: int = 1
    temperature: float = 0
    stop: str | None = None
    logprobs: bool = False


class Completion(NamedTuple):
    text: str
    # The likeliest first tokens with their log-probabilities, where the server gave any.
    top: list[tuple[str, float | None]]


class ServerJudge(ABC):
    DEFAULT_URL: ClassVar[str]

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.client = Client(settings, self.DEFAULT_URL)

    @property
    @abstractmethod
    def model(self) -> str: ...

    @abstractmethod
    def render(self, messages: list[dict[str, str]]) -> str:
        """The messages in the model's chat template, as the server applies it."""

    @abstractmethod
    def complete(self, prompts: Sequence[Prompt], sampling: Sampling) -> list[Completion]:
        """Continue prompts that differ only in their leads."""

    @property
    def identity(self) -> str:
        samples = f"{self.settings.judge_samples}@{self.settings.judge_sample_temperature}"
        return f"{self.settings.judge} {self.model} {self.client.url.rpartition('@')[2]} {samples}"

    @cached_property
    def framing(self) -> Framing:
        return Framing(self.model, self.render)

    def read(self, prompts: Sequence[Prompt], labels: Sequence[str]) -> list[Readout]:
        completions = self._complete_all(prompts, Sampling(logprobs=True))
        count = self.settings.judge_samples
        blind = [
            p for p, done in zip(prompts, completions, strict=True) if not done.top for _ in range(count)
        ]
        samples = iter(self.write(blind, 1, temperature=self.settings.judge_sample_temperature))
        return [
            from_logprobs(done.top, labels)
            if done.top
            else from_samples([next(samples) for _ in range(count)], labels)
            for done in completions
        ]

    def write(
        self, prompts: Sequence[Prompt], max_tokens: int, *, stop: str | None = None, temperature: float = 0
    ) -> list[str]:
        return [done.text for done in self._complete_all(prompts, Sampling(max_tokens, temperature, stop))]

    def require_model(self, served: Sequence[str], fix: str) -> None:
        if self.model not in served:
            raise JudgeError(
                f"the {self.settings.judge} server has {', '.join(served) or 'no model'}, not {self.model}; "
                f"set FACETSCORE_JUDGE_MODEL, or {fix}"
            )

    def _complete_all(self, prompts: Sequence[Prompt], sampling: Sampling) -> list[Completion]:
        """Turns run side by side. One turn's questions stay together, behind their cached prefix."""
        turns = [list(group) for _, group in groupby(prompts, key=lambda prompt: prompt[:2])]
        if not turns:
            return []
        pool = ThreadPoolExecutor(self.settings.judge_concurrency)
        try:
            self.framing.around(prompts[0].preamble)
            answers = pool.map(lambda turn: self.complete(turn, sampling), turns)
            return [completion for answer in answers for completion in answer]
        except (LookupError, TypeError, AttributeError) as error:
            raise self.client.unexpected("a question") from error
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def first_position(positions: list[dict[str, Any]] | None) -> list[tuple[str, float | None]]:
    """The first token's alternatives, from log-probabilities in the shape of OpenAI's chat API."""
    top = positions[0].get("top_logprobs") if positions else None
    return [(entry["token"], entry["logprob"]) for entry in top or ()]
