"""llama.cpp's server: a turn's questions go one after another, so that they meet in one slot's cache."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath

from facetscore.judging.framing import TEMPLATE_OPTIONS
from facetscore.judging.port import Prompt
from facetscore.judging.servers.base import TOP_LOGPROBS, Completion, Sampling, ServerJudge, first_position


class LlamaCppJudge(ServerJudge):
    DEFAULT_URL = "http://127.0.0.1:8080"

    @cached_property
    def model(self) -> str:
        """Unless it is set, the one model that the server runs."""
        return self.settings.judge_model or PurePath(self.client.json("/v1/models")["data"][0]["id"]).name

    def render(self, messages: list[dict[str, str]]) -> str:
        # The server answers to any name, which would put the wrong model on every score.
        served = [model["id"] for model in self.client.json("/v1/models")["data"]]
        self.require_model([*{*served, *(PurePath(name).name for name in served)}], "start it with --alias")
        request = {"model": self.model, "messages": messages, "chat_template_kwargs": TEMPLATE_OPTIONS}
        return str(self.client.json("/apply-template", request)["prompt"])

    def complete(self, prompts: Sequence[Prompt], sampling: Sampling) -> list[Completion]:
        request = {
            "model": self.model,
            "n_predict": sampling.max_tokens,
            "temperature": sampling.temperature,
            "stop": [sampling.stop] if sampling.stop else [],
            "n_probs": TOP_LOGPROBS if sampling.logprobs else 0,
            "cache_prompt": True,
            "response_fields": ["content", "completion_probabilities"],
        }
        replies = (
            self.client.json("/completion", {**request, "prompt": self.framing.text(p)}) for p in prompts
        )
        return [
            Completion(r["content"] or "", first_position(r.get("completion_probabilities"))) for r in replies
        ]
