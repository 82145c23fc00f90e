"""HTTP to a judge server: kept-alive connections, a bound on requests in flight, retries and errors."""

import re
import threading
from typing import Any

import requests
from pydantic_core import from_json, to_json
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from facetscore.errors import JudgeError, JudgeUnavailableError
from facetscore.judging.port import PromptTooLongError
from facetscore.settings import Settings

_PASSING = (408, 429, 500, 502, 503, 504)
_TOO_LONG = re.compile(r"(context|model) (length|size)|max_model_len", re.IGNORECASE)


class Client:
    def __init__(self, settings: Settings, default_url: str) -> None:
        self.url = (settings.judge_url or default_url).rstrip("/").removesuffix("/v1")
        self._name = f"the {settings.judge} judge at {re.sub('//.*@', '//', self.url)}"
        self._timeout = (min(10, settings.judge_timeout), settings.judge_timeout)
        self._in_flight = threading.BoundedSemaphore(settings.judge_concurrency)
        retry = Retry(
            total=settings.judge_retries,
            connect=min(2, settings.judge_retries),
            status_forcelist=_PASSING,
            allowed_methods=None,
            backoff_factor=0.5,
            backoff_jitter=0.25,
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.mount(self.url, HTTPAdapter(pool_maxsize=settings.judge_concurrency, max_retries=retry))
        self._session.headers["Content-Type"] = "application/json"
        if settings.judge_api_key:
            self._session.headers["Authorization"] = f"Bearer {settings.judge_api_key.get_secret_value()}"

    def json(self, path: str, body: object = None) -> Any:
        try:
            return from_json(self.send(path, body))
        except ValueError:
            raise self.unexpected(path) from None

    def send(self, path: str, body: object = None) -> bytes:
        """POST the body, or GET without one. Errors never repeat a reply, which may quote the prompt."""
        method, data = ("GET", None) if body is None else ("POST", to_json(body))
        try:
            with self._in_flight:
                reply = self._session.request(method, self.url + path, data=data, timeout=self._timeout)
        except ValueError:
            raise JudgeError("FACETSCORE_JUDGE_URL must look like http://127.0.0.1:8000") from None
        except requests.RequestException as error:
            raise JudgeUnavailableError(
                f"{self._name} does not answer ({type(error).__name__}); "
                "start it, or check FACETSCORE_JUDGE_URL and FACETSCORE_JUDGE_TIMEOUT"
            ) from None
        status = reply.status_code
        if reply.ok:
            return reply.content
        if status == 413 or _TOO_LONG.search(reply.text):
            raise PromptTooLongError
        if status in _PASSING:
            raise JudgeUnavailableError(
                f"{self._name} keeps answering {status}; see its log, or lower FACETSCORE_JUDGE_CONCURRENCY"
            )
        if status in (401, 403):
            raise JudgeError(f"{self._name} refuses the key ({status}); set FACETSCORE_JUDGE_API_KEY")
        raise self.unexpected(f"{path} ({status})")

    def unexpected(self, what: str) -> JudgeError:
        return JudgeError(
            f"{self._name} gave an unexpected reply to {what}; "
            "check that FACETSCORE_JUDGE, FACETSCORE_JUDGE_URL and FACETSCORE_JUDGE_MODEL match the server"
        )
