"""`make stack`: run the stack until stopped."""

import argparse
import contextlib
import os
import shlex
import signal
import sys
import threading
import time
from pathlib import Path

from facetscore.pipeline.keys import create_key
from facetscore.settings import load_settings
from facetscore.web.gateway import gateway
from infra.local.resources import emulator_environment
from infra.local.server import moto_server
from infra.local.stack import SCHEDULED, Mapped, Stack
from infra.local.template import ROOT, Template

ENV_FILE = ROOT / "build" / "stack.env"
SWEEP_SECONDS = 60

USAGE = """
The stack is up on an emulator; Ctrl-C stops it and forgets its data. The judge is {judge}.
In another terminal:

  source {env_file}
  facetscore upload --wait infra/events/conversations.jsonl
  facetscore results conversations.jsonl --format csv

  curl $FACETSCORE_API_URL/conversations -H "Authorization: Bearer $FACETSCORE_API_KEY" \\
    -d '{{"id": "hello", "messages": [{{"role": "user", "content": "Thanks, that fixed it!"}}]}}'
  facetscore status
  facetscore results hello
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="make stack")
    parser.add_argument("parameters", nargs="*", metavar="Name=value", help="the template's parameters")
    parser.add_argument("--port", type=int, default=4566, help="the emulator's; the API has the next one")
    arguments = parser.parse_args()
    template = Template(dict(text.partition("=")[::2] for text in arguments.parameters))
    settings = load_settings()
    # The judge is the CLI's, so with no server set it is the model in this process.
    overrides = {name: value for name, value in os.environ.items() if name.startswith("FACETSCORE_JUDGE")}
    is_served = settings.judge_url or settings.judge != "transformers"
    judge = "vllm" if is_served and "judge" not in settings.model_fields_set else settings.judge
    overrides |= {"FACETSCORE_JUDGE": judge, "FACETSCORE_HOME": str(settings.home)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with moto_server(arguments.port) as endpoint, contextlib.suppress(KeyboardInterrupt):
        api_url = f"http://127.0.0.1:{arguments.port + 1}"
        stack = Stack(template, overrides, api_url=api_url)
        api = gateway(stack.functions["api"].invoke, "127.0.0.1", arguments.port + 1)
        threading.Thread(target=api.serve_forever, daemon=True).start()
        for mapped in stack.mappings:
            threading.Thread(target=_poll, args=(stack, mapped), daemon=True).start()
        key = create_key(stack.store.keys, "make stack", ["admin"])
        _write_env(
            emulator_environment(endpoint) | {"FACETSCORE_API_URL": api_url, "FACETSCORE_API_KEY": key}
        )
        print(
            USAGE.format(judge=settings.judge_url or judge, env_file=ENV_FILE.relative_to(ROOT)), flush=True
        )
        while True:
            time.sleep(SWEEP_SECONDS)
            stack.invoke("upkeep", SCHEDULED)


def _poll(stack: Stack, mapped: Mapped) -> None:
    while True:
        if records := stack.receive(mapped, wait=20):
            stack.deliver(mapped, records)


def _write_env(variables: dict[str, str]) -> None:
    lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    path = f'export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
    ENV_FILE.parent.mkdir(exist_ok=True)
    ENV_FILE.write_text("\n".join(["unset AWS_PROFILE AWS_SESSION_TOKEN FACETSCORE_STACK", *lines, path, ""]))


main()
