"""moto as a server on loopback."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import requests
from moto.server import ThreadedMotoServer

from infra.local.resources import emulator_environment


@contextmanager
def moto_server(port: int = 0) -> Iterator[str]:
    """Yields its URL. Until the end, AWS calls from this process and its children go to it."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    try:
        with (
            patch.dict(os.environ, others | emulator_environment(url), clear=True),
            patch("boto3.DEFAULT_SESSION", None),
        ):
            yield url
    finally:
        requests.post(f"{url}/moto-api/reset", timeout=30)
        server.stop()
