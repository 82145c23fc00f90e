"""`make artifacts`: build the functions, and run the stack from what was built."""

import argparse
import json
import random
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from facetscore.pipeline.clock import now
from facetscore.pipeline.conversations import heads
from facetscore.pipeline.keys import create_key
from facetscore.pipeline.uploads import upload_status, uploads
from facetscore.prompts.model import Decision
from facetscore.prompts.registry import Registry
from facetscore.scoring.lineup import Version
from facetscore.web.gateway import http_event
from infra.checks.builds import is_image, runtime
from infra.checks.calls import Recorder
from infra.checks.corpus import conversation
from infra.checks.runtime import UnderRuntime, read_only
from infra.local.server import moto_server
from infra.local.stack import SCHEDULED, Stack
from infra.local.template import Template, Tree
from tests.support.judge_server import JudgeServer

ZIP_MEGABYTES, IMAGE_MEGABYTES = 250, 10_000
TURNS_A_CONVERSATION = 10
HEAVY = ("numpy", "scipy", "onnxruntime", "lancedb", "torch")


def main() -> None:
    parser = argparse.ArgumentParser(prog="make artifacts")
    parser.add_argument("--turns", type=int, default=20, help="how many to count AWS requests over")
    turns = parser.parse_args().turns
    recorder = Recorder()
    started: dict[str, UnderRuntime] = {}
    with moto_server(wrap=recorder.wrap), JudgeServer() as judge, ExitStack() as resources:

        def start(name: str, spec: Tree, overrides: Mapping[str, str]) -> UnderRuntime:
            return started.setdefault(name, UnderRuntime(name, spec, overrides, resources))

        template = Template({"JudgeUrl": judge.url})
        stack = Stack(template, {}, start=recorder.starting(start))
        problems = _use(stack, recorder, turns)
        specs = template.functions()
        for name, function in started.items():
            problems += _report(name, specs[name], function)
        problems += [f"not allowed: {call}" for call in recorder.denied(specs)]
    disk = "was read-only outside /tmp" if read_only() else "COULD NOT BE MADE READ-ONLY here (no `unshare`)"
    print(f"Python {runtime()[1]}. Images ran as folders built from their requirement list. The disk {disk}.")
    sys.exit("\n".join(problems) or 0)


def _use(stack: Stack, recorder: Recorder, turns: int) -> list[str]:
    rng = random.Random(1)
    stack.upload("facets/add/ours.csv", "name\nDelivery complaint\n")
    stack.drain()
    key = create_key(stack.store.keys, "check", ["review"])
    status, _ = stack.request("POST", "/conversations", key, conversation(rng, "posted", 1))
    stack.drain()
    # These need the templates and the embedder.
    asked = [("GET", "/ui/facets", b""), ("POST", "/retrieve", b'{"text": "My order is late"}')]
    events = (http_event(method, path, {"X-Api-Key": key}, body) for method, path, body in asked)
    statuses = [status, *(stack.invoke("api", event)["statusCode"] for event in events)]

    recorder.requests.clear()
    chats = [conversation(rng, str(n), TURNS_A_CONVERSATION) for n in range(turns // TURNS_A_CONVERSATION)]
    stack.upload("uploads/chats.jsonl", "\n".join(map(json.dumps, chats)))
    stack.drain()
    counts = {action: round(count * 1000 / turns) for action, count in sorted(recorder.requests.items())}
    scores = sum(head.scored for head in heads(stack.store) if head.upload)
    print(json.dumps({"turns": turns, "scores": scores, "requests_per_1000_turns": counts}))

    # A changed prompt makes upkeep ask the judge, and import all that an audit needs.
    registry = Registry(stack.store.records)
    prompt = registry.add(Version(role="grade", text="Choose with care."))
    about = {"role": prompt.role, "version": prompt.id, "against": prompt.parent, "by": "check", "reason": ""}
    registry.promote(prompt, Decision(**about, at=now(), action="forced"), automatic=False)
    is_audited = "AuditsDone" in stack.invoke("upkeep", SCHEDULED)
    ends = [head.status for head in heads(stack.store)]
    ends += [upload_status(stack.store, upload).status for upload in uploads(stack.store)]
    is_whole = is_audited and statuses == [202, 200, 200] and ends == ["complete"] * (len(chats) + 3)
    return [] if is_whole else [f"the work did not complete ({statuses}, {ends}); see build/lambda/*.log"]


def _report(name: str, spec: Tree, function: UnderRuntime) -> list[str]:
    size = round(sum(file.stat().st_size for folder in function.path for file in _files(folder)) / 1e6)
    peak = function.peak_megabytes()
    figures = {
        "function": name,
        "unpacked_mb": size,
        "init_s": round(function.init_seconds, 2),
        "first_call_s": round(function.first_call_seconds, 2),
        "peak_mb": peak,
        "memory_mb": spec["MemorySize"],
    }
    print(json.dumps(figures))
    heavy = [] if is_image(spec) else [package for package in HEAVY if (function.path[1] / package).exists()]
    checks = {
        "is too large for Lambda": size > (IMAGE_MEGABYTES if is_image(spec) else ZIP_MEGABYTES),
        "needs more memory than it is given": peak > spec["MemorySize"],
        f"ships {heavy}": bool(heavy),
    }
    return [f"{name} {problem}" for problem, applies in checks.items() if applies]


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


if __name__ == "__main__":
    main()
