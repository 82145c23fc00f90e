"""What each function would be deployed as, in folders under build/lambda."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from huggingface_hub import snapshot_download

from facetscore.settings import Settings
from infra.local.template import ROOT, Tree

BUILD = ROOT / "build" / "lambda"
RUNTIME = "3.12"


@cache
def runtime() -> tuple[str, str]:
    """The path and version of Lambda's Python if this machine has it, else of this one."""
    script = "import sys; print(sys.executable)"
    if command := shutil.which(f"python{RUNTIME}"):
        found = subprocess.run(
            [command, "-c", script],
            env=os.environ | {"PYENV_VERSION": RUNTIME},
            capture_output=True,
            text=True,
        )
        if found.returncode == 0:
            return found.stdout.strip(), RUNTIME
    return sys.executable, "{}.{}".format(*sys.version_info)


def is_image(spec: Tree) -> bool:
    return spec.get("PackageType") == "Image"


def artifact(name: str, spec: Tree) -> list[Path]:
    """The function's folder, then its layer; or, for an image, a folder built from the image's own list."""
    packages = _packages("image", "infra/image") if is_image(spec) else _packages("layer", "layers/core")
    return [ROOT / "functions" / name, packages]


@cache
def runtime_client() -> Path:
    target = BUILD / "client"
    _run(
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "-q",
        "--python",
        runtime()[0],
        "--target",
        target,
        "awslambdaric",
    )
    return target


@cache
def baked_embedder() -> str:
    files = ["tokenizer.json", "onnx/model.onnx"]
    return str(snapshot_download(Settings.model_fields["embedder"].default, allow_patterns=files))


@cache
def _packages(name: str, source: str) -> Path:
    python, version = runtime()
    shutil.rmtree(BUILD / name, ignore_errors=True)
    variables = {
        "ARTIFACTS_DIR": BUILD / name,
        "PYTHON": sys.executable,
        "RUNTIME_PYTHON": python,
        "RUNTIME_VERSION": version,
        # The pins are for Lambda's Python.
        "REQUIREMENTS": f"{source}/requirements.{'txt' if version == RUNTIME else 'in'}",
    }
    _run("make", "--silent", "--file", "layers/core/Makefile", *(f"{k}={v}" for k, v in variables.items()))
    return BUILD / name / "python"


def _run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)
