"""moto, as a server on loopback or within this process. While it runs, AWS calls go nowhere else."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from unittest.mock import patch

import requests
from moto import mock_aws
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

from infra.local.quick_moto import quick_moto
from infra.local.resources import emulator_environment

Wsgi = Callable[..., Any]


@contextmanager
def moto_server(port: int = 0, wrap: Callable[[Wsgi], Wsgi] = lambda app: app) -> Iterator[str]:
    """Yields its URL."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(
        "127.0.0.1", port, wrap(DomainDispatcherApplication(create_backend_app)), threaded=True
    )
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    url = f"http://127.0.0.1:{server.port}"
    try:
        with _only(emulator_environment(url)), patch("boto3.DEFAULT_SESSION", None), quick_moto():
            yield url
    finally:
        requests.post(f"{url}/moto-api/reset", timeout=30)
        server.shutdown()
        server.server_close()


@contextmanager
def moto_in_process() -> Iterator[None]:
    """Quicker, but only for boto3: LanceDB needs a folder. No request leaves the process."""
    with (
        _only(emulator_environment("")),
        mock_aws(config={"core": {"reset_boto3_session": True}}),
        quick_moto(),
    ):
        yield


def _only(variables: dict[str, str]) -> AbstractContextManager[Any]:
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return patch.dict(
        os.environ, others | {name: value for name, value in variables.items() if value}, clear=True
    )
