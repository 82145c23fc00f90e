"""A judge that runs its model in this process. The model loads when the first question is asked."""

import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facetscore.digest import digest
from facetscore.errors import SetupError
from facetscore.judging.framing import TEMPLATE_OPTIONS, Framing
from facetscore.judging.local.files import model_folder
from facetscore.judging.port import Prompt, PromptTooLongError, Readout
from facetscore.judging.probabilities import from_logprobs, spellings
from facetscore.settings import Settings

if TYPE_CHECKING:
    from facetscore.judging.local.engine import Engine

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"


class LocalJudge:
    def __init__(self, settings: Settings) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise SetupError(
                "the in-process judge needs torch and transformers: install facetscore's `local` extra "
                "(`make install`), or set FACETSCORE_JUDGE and FACETSCORE_JUDGE_URL to use a server"
            )
        self.model = settings.judge_model or DEFAULT_MODEL
        self._settings = settings
        self._framing = Framing(self.model, self._render)
        self._lock = threading.Lock()
        # Questions recur on every turn, and a turn over the few rounds that score it.
        self._encode = lru_cache(2048)(self._tokenize)

    @cached_property
    def folder(self) -> Path:
        return model_folder(self.model)

    @cached_property
    def identity(self) -> str:
        # A hub folder is named after its revision; a user's folder can be written again in place.
        files = sorted((path.name, path.stat().st_mtime) for path in self.folder.glob("*.safetensors"))
        return (
            f"transformers {self.model} {self.folder.name} {self._settings.judge_precision} {digest(files)}"
        )

    @cached_property
    def _loaded(self) -> tuple[Any, "Engine"]:
        from facetscore.judging.local.loading import load

        return load(self.folder, self._settings.judge_precision, self._settings.judge_context)

    @property
    def tokenizer(self) -> Any:
        return self._loaded[0]

    @property
    def engine(self) -> "Engine":
        return self._loaded[1]

    def read(self, prompts: Sequence[Prompt], labels: Sequence[str]) -> list[Readout]:
        with self._lock:
            encoded = {word: self._encode(word) for label in labels for word in spellings(label)}
            words = {ids[0]: word for word, ids in encoded.items() if len(ids) == 1}
            rows = self.engine.logprobs(self.tokens(prompts), list(words))
        return [from_logprobs(zip(words.values(), row, strict=True), labels) for row in rows]

    def write(
        self, prompts: Sequence[Prompt], max_tokens: int, *, stop: str | None = None, temperature: float = 0
    ) -> list[str]:
        with self._lock:
            decode = partial(self.tokenizer.decode, clean_up_tokenization_spaces=False)
            ends = set(self.tokenizer.all_special_ids)

            def finished(reply: list[int]) -> bool:
                return reply[-1] in ends or (stop is not None and stop in decode(reply[-8:]))

            replies = self.engine.generate(
                self.tokens(prompts, max_tokens), max_tokens, temperature, finished
            )
            texts: list[str] = [decode(reply, skip_special_tokens=True) for reply in replies]
        return [text.partition(stop)[0] if stop else text for text in texts]

    def tokens(self, prompts: Sequence[Prompt], spare: int = 1) -> list[list[int]]:
        tokens = []
        for (preamble, text), asked in groupby(prompts, key=lambda prompt: prompt[:2]):
            turn = self._encode(self._framing.text(Prompt(preamble, text)))
            tokens += [turn + self._encode(prompt.lead) for prompt in asked]
        limit = min(self._settings.judge_context, self.engine.model.config.max_position_embeddings)
        if any(len(prompt) + spare > limit for prompt in tokens):
            raise PromptTooLongError
        return tokens

    def _tokenize(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _render(self, messages: list[dict[str, str]]) -> str:
        render = self.tokenizer.apply_chat_template
        return str(render(messages, tokenize=False, add_generation_prompt=True, **TEMPLATE_OPTIONS))
