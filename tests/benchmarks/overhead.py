"""What our own code costs: the CLI's CPU time against a judge that computes nothing, and `--help`."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facetscore.catalogue.loading import builtin_catalogue
from tests.support.judge_server import JudgeServer

CLI = str(Path(sys.executable).with_name("facetscore"))
SENTENCES = [example for facet in builtin_catalogue().facets for example in facet.examples]


def conversation(number, turns):
    choose = random.Random(number).sample
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": " ".join(choose(SENTENCES, 2))}
        for n in range(turns)
    ]
    return json.dumps({"id": str(number), "turns": messages}) + "\n"


def measure(folder, url, first, conversations, turns):
    chats, scores = Path(folder, "chats.jsonl"), Path(folder, "scores.jsonl")
    chats.write_text("".join(conversation(first + n, turns) for n in range(conversations)))
    command = [CLI, "score", chats, "--format", "jsonl", "--judge", "vllm", "--judge-url", url]
    with scores.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, env=os.environ | {"FACETSCORE_HOME": folder})
        _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    count, cpu = len(scores.read_bytes().splitlines()), usage.ru_utime + usage.ru_stime
    figures = {
        "scores": count,
        "scores_a_cpu_second": round(count / cpu),
        "peak_mib": usage.ru_maxrss // 1024,
    }
    return {"conversations": conversations, "turns_each": turns, **figures}


def help_seconds():
    start = time.perf_counter()
    subprocess.run([CLI, "--help"], capture_output=True, check=True)
    return time.perf_counter() - start


with tempfile.TemporaryDirectory() as home, JudgeServer() as server:
    measure(home, server.url, 0, 1, 2)  # builds the index
    for start_at, shape in enumerate([(100, 20), (4, 500)], 1):
        print(json.dumps(measure(home, server.url, 1000 * start_at, *shape)))
print(json.dumps({"help_seconds": round(sorted(help_seconds() for _ in range(9))[4], 3)}))
