"""vLLM: all of a turn's questions in one request, behind a prefix that fills whole cache blocks."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from facetscore.errors import JudgeError, JudgeUnavailableError
from facetscore.judging.framing import TEMPLATE_OPTIONS
from facetscore.judging.port import Prompt
from facetscore.judging.servers.base import TOP_LOGPROBS, Completion, Sampling, ServerJudge
from facetscore.settings import Settings

_PROMPTS_A_REQUEST = 256
_GPU_BLOCK = 16


class VllmJudge(ServerJudge):
    DEFAULT_URL = "http://127.0.0.1:8000"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # A question recurs on every turn, but a turn only over the few rounds that score it.
        self._fixed_tokens = lru_cache(20_000)(self._tokenize)
        self._turn_tokens = lru_cache(128)(self._tokenize)

    @property
    def model(self) -> str:
        return self.settings.judge_model or "Qwen/Qwen3-8B"

    @cached_property
    def block_size(self) -> int:
        try:
            found = re.search(rb'[{,]block_size="(\d+)"', self.client.send("/metrics"))
        except JudgeUnavailableError:
            raise
        except JudgeError:  # a proxy may hide the metrics
            found = None
        return int(found[1]) if found else _GPU_BLOCK

    def render(self, messages: list[dict[str, str]]) -> str:
        served = [model["id"] for model in self.client.json("/v1/models")["data"]]
        self.require_model(served, "start it with that model")
        request = {
            "messages": messages,
            "add_generation_prompt": True,
            "chat_template_kwargs": TEMPLATE_OPTIONS,
        }
        tokens = self.client.json("/tokenize", {"model": self.model, **request})["tokens"]
        return str(self.client.json("/detokenize", {"model": self.model, "tokens": tokens})["prompt"])

    def complete(self, prompts: Sequence[Prompt], sampling: Sampling) -> list[Completion]:
        prefix = self._prefix(prompts[0])
        completions = []
        for at in range(0, len(prompts), _PROMPTS_A_REQUEST):
            batch = [prefix + self._fixed_tokens(p.lead) for p in prompts[at : at + _PROMPTS_A_REQUEST]]
            request = {
                "model": self.model,
                "prompt": batch,
                "max_tokens": sampling.max_tokens,
                "temperature": sampling.temperature,
                "stop": sampling.stop,
                "logprobs": TOP_LOGPROBS if sampling.logprobs else None,
            }
            choices = {c["index"]: c for c in self.client.json("/v1/completions", request)["choices"]}
            for choice in (choices[index] for index in range(len(batch))):
                top = ((choice.get("logprobs") or {}).get("top_logprobs") or [None])[0] or {}
                completions.append(Completion(choice["text"] or "", list(top.items())))
        return completions

    def _prefix(self, prompt: Prompt) -> list[int]:
        """Padded to a block's end, since vLLM computes a part-filled block again for every question."""
        head, tail = self.framing.around(prompt.preamble)
        before, after = self._turn_tokens(head + prompt.text), self._fixed_tokens(tail)
        return before + self._fixed_tokens(" ")[-1:] * (-(len(before) + len(after)) % self.block_size) + after

    def _tokenize(self, text: str) -> list[int]:
        request = {"model": self.model, "prompt": text, "add_special_tokens": False}
        return list(self.client.json("/tokenize", request)["tokens"]) if text else []
