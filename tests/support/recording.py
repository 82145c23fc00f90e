"""Records a real server's replies, and plays them back to the same requests."""

import json
from contextlib import contextmanager
from pathlib import Path

import requests

from facetscore.digest import digest
from tests.support.judge_server import JudgeServer

FOLDER = Path(__file__).parents[1] / "judging" / "recorded"


class Tape(JudgeServer):
    def __init__(self, replies, upstream=None):
        super().__init__()
        self.replies, self.upstream = replies, upstream

    def answer(self, path, request):
        key = f"{path} {digest(request)}"
        if self.upstream:
            reply = requests.request("POST" if request else "GET", self.upstream + path, json=request or None)
            lines = reply.text.splitlines() if path == "/metrics" else [reply.text]
            self.replies[key] = (
                reply.status_code,
                "\n".join(n for n in lines if path != "/metrics" or "block_size" in n),
            )
        return self.replies.get(key, (404, "not recorded"))


@contextmanager
def recording(kind, url, model):
    with Tape({}, url) as tape:
        yield tape.url, model
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{kind}.json").write_text(
        json.dumps({"model": model, "replies": tape.replies}, indent=0, sort_keys=True)
    )


@contextmanager
def playing(kind):
    recorded = json.loads((FOLDER / f"{kind}.json").read_text())
    with Tape(recorded["replies"]) as tape:
        yield tape.url, recorded["model"]
