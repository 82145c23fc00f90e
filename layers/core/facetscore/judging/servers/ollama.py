"""Ollama, through raw prompts: many of its templates would close a reply that we have only begun."""

from collections.abc import Sequence
from typing import Any

from facetscore.judging.port import Prompt
from facetscore.judging.servers.base import TOP_LOGPROBS, Completion, Sampling, ServerJudge, first_position


class OllamaJudge(ServerJudge):
    DEFAULT_URL = "http://127.0.0.1:11434"

    @property
    def model(self) -> str:
        return self.settings.judge_model or "qwen3:8b"

    def render(self, messages: list[dict[str, str]]) -> str:
        served = [model["name"] for model in self.client.json("/api/tags")["models"]]
        served += [name.removesuffix(":latest") for name in served if name.endswith(":latest")]
        self.require_model(served, f"run `ollama pull {self.model}`")
        request = {
            **self._request(Sampling()),
            "messages": messages,
            "think": False,
            "_debug_render_only": True,
        }
        return str(self.client.json("/api/chat", request)["_debug_info"]["rendered_template"])

    def complete(self, prompts: Sequence[Prompt], sampling: Sampling) -> list[Completion]:
        request = {**self._request(sampling), "raw": True}
        replies = (
            self.client.json("/api/generate", {**request, "prompt": self.framing.text(p)}) for p in prompts
        )
        return [
            Completion(reply["response"] or "", first_position(reply.get("logprobs"))) for reply in replies
        ]

    def _request(self, sampling: Sampling) -> dict[str, Any]:
        return {
            "model": self.model,
            "stream": False,
            # Without these and num_ctx, Ollama cuts a long prompt and says nothing.
            "truncate": False,
            "shift": False,
            "logprobs": sampling.logprobs,
            "top_logprobs": TOP_LOGPROBS if sampling.logprobs else 0,
            "options": {
                "num_ctx": self.settings.judge_context,
                "num_predict": sampling.max_tokens,
                "temperature": sampling.temperature,
                "repeat_penalty": 1,
                **({"stop": [sampling.stop]} if sampling.stop else {}),
            },
        }
