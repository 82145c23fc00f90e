"""One contender on one job, against a server with an empty prefix cache."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from facetscore.bench.contenders import Job, Outcome
from facetscore.errors import JudgeError, SetupError
from facetscore.judging.servers.client import Client

_HERE = Path(__file__).parent


class Heat(NamedTuple):
    outcome: Outcome
    # Prompt tokens that the server computed, not counting cache hits, and tokens that it wrote.
    computed: float
    generated: float
    peak_mib: float


def run_heat(job: Job, server: Client, peer_python: Path) -> Heat:
    try:
        server.send("/reset_prefix_cache", {})
    except JudgeError as error:
        raise SetupError(
            f"{error}; the benchmark also needs vLLM started with VLLM_SERVER_DEV_MODE=1"
        ) from None
    command = [sys.executable, "-m", "facetscore.bench.contenders"]
    if job.contender == "geval":
        command = [str(peer_python.absolute()), "-P", str(_HERE / "geval.py")]
    before = _tokens(server)
    # DeepEval leaves files in the folder that it runs in.
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.run(
            [sys.executable, "-P", _HERE / "meter.py", *command],
            input=job.model_dump_json().encode(),
            stdout=subprocess.PIPE,
            cwd=folder,
        )
    if process.returncode:
        raise SetupError(
            f"{job.contender} failed, as printed above; --peer-python needs deepeval and litellm"
        )
    computed, generated = (now - then for now, then in zip(_tokens(server), before, strict=True))
    *_, outcome, peak = process.stdout.splitlines()
    return Heat(Outcome.model_validate_json(outcome), computed, generated, float(peak))


def _tokens(server: Client) -> tuple[float, float]:
    text = server.send("/metrics").decode()
    prompt, cached, generated = (
        sum(map(float, re.findall(rf"^vllm:{name}_total\S* (\S+)$", text, re.MULTILINE)))
        for name in ("prompt_tokens", "prefix_cache_hits", "generation_tokens")
    )
    return prompt - cached, generated
