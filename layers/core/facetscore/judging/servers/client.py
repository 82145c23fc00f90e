"""HTTP to a model server: kept-alive connections, a bound on requests in flight, retries and errors."""

import re
import threading
import time
from typing import Any, NamedTuple

import requests
from pydantic import SecretStr
from pydantic_core import from_json, to_json
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, ReadTimeoutError
from urllib3.util import Retry

from facetscore.errors import JudgeError, JudgeUnavailableError
from facetscore.judging.port import PromptTooLongError
from facetscore.settings import Settings

_PASSING = (408, 429, 500, 502, 503, 504)
_TOO_LONG = re.compile(r"(context|model) (length|size)|max_model_len", re.IGNORECASE)
_MAX_REPLY = 64_000_000


class TimedOutError(JudgeUnavailableError):
    """The server took the request and did not finish its reply in time."""


class Wording(NamedTuple):
    """What errors call the server, and the settings that they tell the user to change."""

    server: str
    url: str = "its URL"
    timeout: str = "the timeout"
    concurrency: str = "the concurrency"
    key: str = "its key"
    model: str = "the URL and the model's name"


class Connection:
    def __init__(
        self, url: str, key: SecretStr | None, timeout: float, concurrency: int, retry: Retry, words: Wording
    ) -> None:
        self.url = url
        self._name = f"{words.server} at {re.sub('//.*@', '//', url)}"
        self._words, self._timeout = words, timeout
        self._in_flight = threading.BoundedSemaphore(concurrency)
        self._session = requests.Session()
        self._session.mount(url, HTTPAdapter(pool_maxsize=concurrency, max_retries=retry))
        self._session.headers["Content-Type"] = "application/json"
        if key:
            self._session.headers["Authorization"] = f"Bearer {key.get_secret_value()}"

    def json(self, path: str, body: object = None) -> Any:
        try:
            return from_json(self.send(path, body))
        except ValueError:
            raise self.unexpected(path) from None

    def send(self, path: str, body: object = None) -> bytes:
        """POST the body, or GET without one. Errors never repeat a reply, which may quote the prompt."""
        words = self._words
        try:
            with self._in_flight:
                status, content = self._exchange(path, None if body is None else to_json(body))
        except ValueError:
            raise JudgeError(f"{words.url} must look like http://127.0.0.1:8000") from None
        except (requests.RequestException, HTTPError) as error:
            late = isinstance(error, requests.ReadTimeout | ReadTimeoutError)
            raise (TimedOutError if late else JudgeUnavailableError)(
                f"{self._name} does not answer ({type(error).__name__}); "
                f"start it, or check {words.url} and {words.timeout}"
            ) from None
        if status < 400:
            return content
        if status == 413 or _TOO_LONG.search(content.decode(errors="replace")):
            raise PromptTooLongError
        if status in _PASSING:
            raise JudgeUnavailableError(
                f"{self._name} keeps answering {status}; see its log, or lower {words.concurrency}"
            )
        if status in (401, 403):
            raise JudgeError(f"{self._name} refuses the key ({status}); set {words.key}")
        raise self.unexpected(f"{path} ({status})")

    def unexpected(self, what: str) -> JudgeError:
        return JudgeError(
            f"{self._name} gave an unexpected reply to {what}; "
            f"check that {self._words.model} match the server"
        )

    def _exchange(self, path: str, data: bytes | None) -> tuple[int, bytes]:
        method, timeout = "GET" if data is None else "POST", (min(10, self._timeout), self._timeout)
        with self._session.request(method, self.url + path, data=data, timeout=timeout, stream=True) as reply:
            # A socket's timeout starts again with each byte, and some servers send blanks while they wait.
            deadline, content = time.monotonic() + self._timeout, bytearray()
            while chunk := reply.raw.read1(2**16, decode_content=True):
                content += chunk
                if time.monotonic() > deadline:
                    raise requests.ReadTimeout
                if len(content) > _MAX_REPLY:
                    raise self.unexpected(f"{path} (over {_MAX_REPLY:,} bytes)")
            return reply.status_code, bytes(content)


def retrying(times: int) -> Retry:
    return Retry(
        total=times,
        connect=min(2, times),
        status_forcelist=_PASSING,
        allowed_methods=None,
        backoff_factor=0.5,
        backoff_jitter=0.25,
        raise_on_status=False,
    )


class Client(Connection):
    """To the judge that the settings name."""

    def __init__(self, settings: Settings, default_url: str) -> None:
        super().__init__(
            (settings.judge_url or default_url).rstrip("/").removesuffix("/v1"),
            settings.judge_api_key,
            settings.judge_timeout,
            settings.judge_concurrency,
            retrying(settings.judge_retries),
            Wording(
                f"the {settings.judge} judge",
                url="FACETSCORE_JUDGE_URL",
                timeout="FACETSCORE_JUDGE_TIMEOUT",
                concurrency="FACETSCORE_JUDGE_CONCURRENCY",
                key="FACETSCORE_JUDGE_API_KEY",
                model="FACETSCORE_JUDGE, FACETSCORE_JUDGE_URL and FACETSCORE_JUDGE_MODEL",
            ),
        )
