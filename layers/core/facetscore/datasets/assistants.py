"""The models under test. Each answers a batch of chats, and gives its failures as values."""

import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol

from pydantic import SecretStr

from facetscore.datasets.model import Assistant, Failure, Setup
from facetscore.errors import FacetscoreError, InputError
from facetscore.judging.chat import Chat, OllamaChat
from facetscore.judging.local.judge import LocalJudge
from facetscore.judging.port import Message, Prompt, PromptTooLongError
from facetscore.judging.servers.client import TimedOutError
from facetscore.judging.servers.ollama import OllamaJudge
from facetscore.settings import Settings

MAX_ASSISTANTS = 20

_SPEC = re.compile(r"(?:(?P<name>[\w.-]{1,60})=)?(?P<ollama>ollama:)?(?P<model>.+?)(?:@(?P<url>\w+://.*))?")
_CONTROL_TOKEN = re.compile(r"<(?=[|｜]\w+[|｜]>)")
_SIDE_BY_SIDE = 32


class Limits(NamedTuple):
    """How a run goes about its work. Unlike its setup, these may change when it is resumed."""

    timeout: float = 120
    concurrency: int = 4


class Answer(NamedTuple):
    text: str = ""
    seconds: float = 0
    failure: Failure | None = None
    cause: str = ""


class Answerer(Protocol):
    batch: int

    def answer(self, chats: Sequence[Sequence[Message]]) -> list[Answer]: ...


def parse(specs: Sequence[str]) -> tuple[Assistant, ...]:
    """Each is `[NAME=]MODEL@URL`, `[NAME=]ollama:MODEL[@URL]`, or `[NAME=]MODEL` to run in this process."""
    assistants = tuple(map(_parsed, specs))
    if not 0 < len(assistants) <= MAX_ASSISTANTS:
        raise InputError(f"give --assistant from 1 to {MAX_ASSISTANTS} times")
    if len({key_variable(assistant) for assistant in assistants}) < len(assistants):
        raise InputError("two assistants have the same name; name them, as in --assistant old=MODEL@URL")
    return assistants


def _parsed(spec: str) -> Assistant:
    found = _SPEC.fullmatch(spec.strip())
    if not found or "://" in found["model"] or re.search(r"@[\w.-]+:\d+", found["model"]):
        raise InputError(
            "--assistant takes MODEL@http://HOST:PORT, ollama:MODEL, or a model's name or folder"
        )
    if re.search("[@?]", found["url"] or ""):
        raise InputError("an assistant's URL is stored, so it may hold no password or query; see --help")
    assistant = Assistant(
        name=found["name"] or found["model"].rstrip("/").rpartition("/")[2][:60],
        kind="ollama" if found["ollama"] else "openai" if found["url"] else "transformers",
        model=found["model"],
        url=found["url"] or (OllamaJudge.DEFAULT_URL if found["ollama"] else None),
    )
    if assistant.url:
        Chat(assistant.url, assistant.model)
    return assistant


def key_variable(assistant: Assistant) -> str:
    """One for each, so that no key goes to another assistant's server."""
    return "FACETSCORE_KEY_" + re.sub(r"\W", "_", assistant.name).upper()


def connect(assistant: Assistant, setup: Setup, limits: Limits, settings: Settings) -> Answerer:
    if assistant.kind == "transformers":
        return _InProcess(LocalJudge(settings.model_copy(update={"judge_model": assistant.model})), setup)
    key = os.environ.get(variable := key_variable(assistant))
    chat = (OllamaChat if assistant.kind == "ollama" else Chat)(
        str(assistant.url),
        assistant.model,
        SecretStr(key.strip()) if key else None,
        limits.timeout,
        concurrency=limits.concurrency,
        key_setting=variable,
    )
    return _Served(chat, setup, limits.concurrency)


class _Served:
    def __init__(self, chat: Chat, setup: Setup, concurrency: int) -> None:
        self._chat, self._setup, self._concurrency = chat, setup, concurrency
        self.batch = 2 * concurrency

    def answer(self, chats: Sequence[Sequence[Message]]) -> list[Answer]:
        with ThreadPoolExecutor(self._concurrency) as pool:
            return list(pool.map(self._one, chats))

    def _one(self, chat: Sequence[Message]) -> Answer:
        start = time.monotonic()
        try:
            text = self._chat.reply(chat, self._setup.max_tokens, self._setup.temperature)
        except (FacetscoreError, PromptTooLongError) as error:
            return _failed(error)
        return _answer(text, time.monotonic() - start)


class _InProcess:
    batch = _SIDE_BY_SIDE

    def __init__(self, model: LocalJudge, setup: Setup) -> None:
        self._model, self._setup = model, setup

    def answer(self, chats: Sequence[Sequence[Message]]) -> list[Answer]:
        """Replies are written side by side, so each is given an equal share of the time."""
        safe = [[Message(role, _CONTROL_TOKEN.sub("‹", text)) for role, text in chat] for chat in chats]
        prompts = [Prompt(tuple(before), last.content) for *before, last in safe]
        try:
            self._model.engine.forget()  # This loads it, which is no part of a reply's time.
            start = time.monotonic()
            texts = self._model.write(prompts, self._setup.max_tokens, temperature=self._setup.temperature)
        except PromptTooLongError as error:
            return [_failed(error)] if len(chats) == 1 else [self.answer([chat])[0] for chat in chats]
        except FacetscoreError as error:
            return [_failed(error)] * len(chats)
        return [_answer(text.strip(), (time.monotonic() - start) / len(chats)) for text in texts]


def _answer(text: str, seconds: float) -> Answer:
    return Answer(text, seconds) if text else Answer(failure="empty", cause="it wrote nothing")


def _failed(error: Exception) -> Answer:
    if isinstance(error, PromptTooLongError):
        return Answer(failure="too long", cause="the prompt and --max-tokens do not fit its context")
    cause = str(error).replace("FACETSCORE_JUDGE_MODEL", "--assistant")
    return Answer(failure="timeout" if isinstance(error, TimedOutError) else "error", cause=cause)
