"""Starts a real judge server from `.tools`, where the Makefile installs it.

`python -m tests.support.servers KIND MODEL COMMAND...` runs a command with the judge settings aimed at it.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from facetscore.judging.local.files import model_folder

SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
TOOLS = Path(__file__).parents[2] / ".tools"
OLLAMA = TOOLS / "ollama/bin/ollama"
OLLAMA_MODELS = TOOLS / "ollama-models"


@contextmanager
def running(command, health, **environment):
    """Yields the address of a server whose command and environment may hold `{port}`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", TOOLS / "server.log"
    environment = {name: str(value).format(port=port) for name, value in environment.items()}
    with log.open("w") as output:
        process = subprocess.Popen(
            [str(word).format(port=port) for word in command],
            env=os.environ | environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 600
        while not _answers(url + health):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.5)
        yield url
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _answers(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


def _short(model):
    return model.rpartition("/")[2].lower()


@contextmanager
def ollama(model):
    settings = {"OLLAMA_HOST": "127.0.0.1:{port}", "OLLAMA_MODELS": OLLAMA_MODELS, "OLLAMA_NO_CLOUD": 1}
    with running([OLLAMA, "serve"], "/api/version", **settings) as url:
        if not requests.post(f"{url}/api/show", json={"model": _short(model)}, timeout=60).ok:
            folder = TOOLS / "models" / _short(model)
            shutil.copytree(model_folder(model), folder, dirs_exist_ok=True)
            chatml = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
            (folder / "Modelfile").write_text(f'FROM .\nTEMPLATE """{chatml}<|im_start|>assistant\n"""\n')
            create = [OLLAMA, "create", _short(model)]
            subprocess.run(
                create, cwd=folder, env=os.environ | {"OLLAMA_HOST": url}, check=True, capture_output=True
            )
        yield url, _short(model)


@contextmanager
def llamacpp(model):
    with ollama(model) as (url, name):  # it converts the weights to GGUF
        modelfile = requests.post(f"{url}/api/show", json={"model": name}, timeout=60).json()["modelfile"]
    weights = next(line[5:] for line in modelfile.splitlines() if line.startswith("FROM "))
    command = [TOOLS / "llamacpp/bin/llama-server", "--model", weights, "--alias", name, "--ctx-size", 4096]
    with running([*command, "--parallel", 2, "--host", "127.0.0.1", "--port", "{port}"], "/health") as url:
        yield url, name


@contextmanager
def vllm(model):
    command = [TOOLS / "vllm/bin/python", "-m", "vllm.entrypoints.openai.api_server", "--model", model]
    command += ["--host", "127.0.0.1", "--port", "{port}", "--dtype", "bfloat16", "--enforce-eager"]
    command += ["--max-model-len", 2048, "--block-size", os.environ.get("BLOCK_SIZE", 32)]
    with running(
        command,
        "/health",
        VLLM_TARGET_DEVICE="cpu",
        VLLM_CPU_KVCACHE_SPACE=6,
        VLLM_CPU_NUM_OF_RESERVED_CPU=0,
        VLLM_HOST_IP="127.0.0.1",
        GLOO_SOCKET_IFNAME="lo",
        VLLM_NO_USAGE_STATS=1,
        VLLM_SERVER_DEV_MODE=1,  # lets the benchmark empty the prefix cache
    ) as url:
        yield url, model


SERVERS = {"ollama": ollama, "llamacpp": llamacpp, "vllm": vllm}

if __name__ == "__main__":
    kind, wanted, *program = sys.argv[1:]
    with SERVERS[kind](wanted) as (address, served):
        judge = {"FACETSCORE_JUDGE": kind, "FACETSCORE_JUDGE_URL": address, "FACETSCORE_JUDGE_MODEL": served}
        sys.exit(subprocess.run(program, env=os.environ | judge, check=False).returncode)
