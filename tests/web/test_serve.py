import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

from facetscore.pipeline.keys import create_key
from tests.pipeline.worlds import ANGRY, chat
from tests.support.judge_server import JudgeServer


@contextmanager
def serve(settings, judge, *flags):
    variables = {"home": settings.home, "facets": settings.facets, "index_uri": settings.index_uri}
    variables |= {"judge": "vllm", "judge_url": judge.url, "judge_retries": 0}
    environment = os.environ | {f"FACETSCORE_{name.upper()}": str(value) for name, value in variables.items()}
    command = [sys.executable, "-m", "facetscore", "serve", "--port", "0", *flags]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(found[1] for line in process.stderr if (found := re.match(r"Serving .*:(\d+)", line)))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
        assert process.wait() == 0


def test_work_outlasts_a_restart_an_open_address_needs_keys_and_deletion_leaves_no_text(laptop):
    settings = laptop.pipeline.services.settings
    with JudgeServer() as judge:
        judge.fault = lambda path: 503
        with serve(settings, judge) as url:
            accepted = requests.post(f"{url}/score", json=chat("a", ANGRY))
            assert (accepted.status_code, bool(accepted.json()["error"])) == (202, True)
        judge.fault = lambda path: None
        with serve(settings, judge, "--host", "0.0.0.0") as url, requests.Session() as session:
            conversation = f"{url}/conversations/{accepted.json()['key']}"
            assert session.get(conversation).status_code == 401
            session.headers["X-Api-Key"] = create_key(laptop.store.keys, "Sam", ["admin"])
            while session.get(conversation).json()["status"] == "pending":
                time.sleep(0.1)
            assert session.get(f"{conversation}/scores/0/anger").json()["evidence"]["text"] == "I am full"
            assert session.delete(conversation).ok
    assert not any(b"I am full" in path.read_bytes() for path in settings.home.rglob("*") if path.is_file())
