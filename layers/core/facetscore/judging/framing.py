"""Puts prompts into a model's own chat template, which is rendered once and then reused."""

from collections.abc import Callable

from facetscore.errors import JudgeError
from facetscore.judging.port import Message, Prompt

Render = Callable[[list[dict[str, str]]], str]

# A thinking model would spend its first token on opening a thought.
TEMPLATE_OPTIONS = {"enable_thinking": False}

_SLOT = "FACETSCORESLOT"


class Framing:
    def __init__(self, model: str, render: Render) -> None:
        self._model, self._render = model, render
        self._frames: dict[tuple[Message, ...], tuple[str, str]] = {}

    def around(self, preamble: tuple[Message, ...]) -> tuple[str, str]:
        """What stands before the last user message, and between it and the reply."""
        if preamble not in self._frames:
            messages = [message._asdict() for message in (*preamble, Message("user", _SLOT))]
            if "smollm3" in self._model.lower() and messages[0]["role"] == "system":
                # Its template otherwise adds today's date, and scores would change from day to day.
                messages[0]["content"] += " /system_override"
            head, slot, tail = self._render(messages).partition(_SLOT)
            if not slot:
                raise JudgeError(f"{self._model} has no working chat template; choose an instruct model")
            self._frames[preamble] = head, tail
        return self._frames[preamble]

    def text(self, prompt: Prompt) -> str:
        head, tail = self.around(prompt.preamble)
        return head + prompt.text + tail + prompt.lead
