"""A client for any OpenAI-compatible chat endpoint, such as vLLM, llama.cpp, Ollama or a hosted API."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from facetscore.errors import InputError
from facetscore.judging.port import Message
from facetscore.judging.servers.client import Connection, Wording, retrying

_PATH = "/chat/completions"


class Chat:
    """Safe to share between threads. A URL with no path stands for its `/v1`."""

    _path = _PATH

    def __init__(
        self,
        url: str,
        model: str,
        key: SecretStr | None = None,
        timeout: float = 120,
        *,
        concurrency: int = 8,
        retries: int = 2,
        key_setting: str = "its key",
    ) -> None:
        self.model = model
        # A reply that timed out is not asked for again, and a server cannot make us wait past the timeout.
        retry = retrying(retries).new(read=False, respect_retry_after_header=False)
        self._connection = Connection(
            self._root(_base(url)), key, timeout, concurrency, retry, Wording(model, key=key_setting)
        )

    def reply(self, messages: Sequence[Message], max_tokens: int, temperature: float = 0) -> str:
        """Empty where the model wrote nothing. Raises JudgeError or PromptTooLongError."""
        request = {"model": self.model, "messages": [message._asdict() for message in messages]}
        try:
            message = self._message(request, max_tokens, temperature)
            text: str = (message.get("content") or message.get("refusal") or "").strip()
        except (LookupError, TypeError, AttributeError):
            raise self._connection.unexpected(self._path) from None
        # Servers with no reasoning parser leave a thought, finished or not, in front of the reply.
        return text.partition("</think>")[2].strip() if text.startswith("<think>") else text

    def _root(self, base: str) -> str:
        return base

    def _message(self, request: dict[str, Any], max_tokens: int, temperature: float) -> Any:
        request |= {"max_tokens": max_tokens, "temperature": temperature}
        return self._connection.json(self._path, request)["choices"][0]["message"]


class OllamaChat(Chat):
    """Ollama's own API. Its OpenAI one cuts a long prompt and says nothing."""

    _path = "/api/chat"

    def _root(self, base: str) -> str:
        return base.removesuffix("/v1")

    def _message(self, request: dict[str, Any], max_tokens: int, temperature: float) -> Any:
        request |= dict.fromkeys(["stream", "think", "truncate", "shift"], False)
        request["options"] = {"num_predict": max_tokens, "temperature": temperature}
        return self._connection.json(self._path, request)["message"]


def _base(url: str) -> str:
    url = url.rstrip("/").removesuffix(_PATH)
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return url if parts.path else f"{url}/v1"
    except ValueError:
        pass
    raise InputError("a chat endpoint's URL must look like http://127.0.0.1:8000/v1")
