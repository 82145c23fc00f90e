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
from infra.local.template import Template, parse_parameters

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

The pages are at {api_url}. Sign in with the key that `echo $FACETSCORE_API_KEY` prints there.
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="make stack")
    parser.add_argument("parameters", nargs="*", metavar="Name=value", help="the template's parameters")
    parser.add_argument("--port", type=int, default=4566, help="the emulator's; the API has the next one")
    parser.add_argument("--env-file", type=Path, default=Path("build/stack.env"))
    parser.add_argument("--idle", action="store_true", help="leave the queues alone, for `sam local invoke`")
    arguments = parser.parse_args()
    template = Template(parse_parameters(arguments.parameters))
    overrides = _judge_variables(template)
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with moto_server(arguments.port) as endpoint, contextlib.suppress(KeyboardInterrupt):
        api_port = arguments.port and arguments.port + 1
        try:
            api = gateway(lambda event: stack.invoke("api", event), "127.0.0.1", api_port)
        except OSError as error:
            sys.exit(f"error: the API needs port {api_port}: {error.strerror}; try `make stack PORT=N`")
        api_url = f"http://127.0.0.1:{api.server_port}"
        stack: Stack = Stack(template, overrides, api_url=api_url)
        threading.Thread(target=api.serve_forever, daemon=True).start()
        for mapped in [] if arguments.idle else stack.mappings:
            threading.Thread(target=_poll, args=(stack, mapped), daemon=True).start()
        key = create_key(stack.store.keys, "make stack", ["admin"])
        variables = emulator_environment(endpoint) | {
            "FACETSCORE_API_URL": api_url,
            "FACETSCORE_API_KEY": key,
        }
        _write_env(arguments.env_file, variables)
        judge = overrides["FACETSCORE_JUDGE"]
        print(USAGE.format(judge=judge, env_file=arguments.env_file, api_url=api_url), flush=True)
        while True:
            time.sleep(SWEEP_SECONDS)
            stack.invoke("upkeep", SCHEDULED)


def _judge_variables(template: Template) -> dict[str, str]:
    """The shell's judge settings win over the template's. With no server anywhere, the model runs here."""
    in_template = template.functions()["score"]["Environment"]
    given = {
        name: value for name, value in os.environ.items() if name.startswith("FACETSCORE_JUDGE") and value
    }
    is_served = (in_template | given)["FACETSCORE_JUDGE_URL"]
    judge = in_template["FACETSCORE_JUDGE"] if is_served else "transformers"
    return {"FACETSCORE_JUDGE": judge, "FACETSCORE_HOME": str(load_settings().home)} | given


def _poll(stack: Stack, mapped: Mapped) -> None:
    while True:
        if records := stack.receive(mapped, wait=20):
            stack.deliver(mapped, records)


def _write_env(file: Path, variables: dict[str, str]) -> None:
    lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    path = f'export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"'
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(["unset AWS_PROFILE AWS_SESSION_TOKEN FACETSCORE_STACK", *lines, path, ""]))


main()
