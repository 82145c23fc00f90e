"""The routes on a local port, with the pipeline's work going on behind them."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from facetscore.errors import SetupError
from facetscore.pipeline.local import LocalPipeline
from facetscore.pipeline.workers import working
from facetscore.web.app import build_app
from facetscore.web.gateway import Event, gateway
from facetscore.web.resolver import Resolver


@contextmanager
def serving(pipeline: LocalPipeline, host: str, port: int, *, keys: bool) -> Iterator[ThreadingHTTPServer]:
    """Yields a server that is listening, for the caller to run."""
    # As on Lambda, each request under way has a resolver to itself.
    idle: queue.LifoQueue[Resolver] = queue.LifoQueue()

    def handle(event: Event) -> Event:
        try:
            app = idle.get_nowait()
        except queue.Empty:
            app = build_app(pipeline, keys=keys)
        try:
            return app.resolve(event, None)
        finally:
            idle.put(app)

    try:
        server = gateway(handle, host, port)
    except OSError as error:
        raise SetupError(
            f"cannot listen on {host}:{port}: {error.strerror}; try another --port or --host"
        ) from None
    with server, working(pipeline):
        yield server
