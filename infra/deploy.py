"""`make deploy`: the GPU judge, unless you bring your own, and then the stack."""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable, Mapping

from botocore.exceptions import BotoCoreError, ClientError

from facetscore.aws.outputs import stack_outputs
from facetscore.errors import FacetscoreError, InputError
from infra.local.template import ROOT, STACK, load, parse_parameters

GPU_TEMPLATE = "infra/gpu.yaml"
# sam would look for it beside the template.
_CONFIG = ("--config-file", str(ROOT / "samconfig.toml"))


def deploy(stack: str, parameters: Mapping[str, str], sam: Callable[..., object]) -> None:
    """Parameters that are not given keep the values of the last deployment."""
    if not re.fullmatch(r"[a-z]([a-z0-9-]{0,28}[a-z0-9])?", stack):
        raise InputError(f"STACK={stack}: it names a bucket, so use up to 30 of a-z, 0-9 and -")
    app_names, gpu_names = (load(path)["Parameters"].keys() for path in ("template.yaml", GPU_TEMPLATE))
    if unknown := parameters.keys() - app_names - gpu_names:
        raise InputError(f"no parameter {min(unknown)} in template.yaml or {GPU_TEMPLATE}")
    app = {name: value for name, value in parameters.items() if name in app_names}
    gpu = {name: value for name, value in parameters.items() if name in gpu_names}
    gpu_stack = f"{stack}-gpu"
    has_own_judge = "JudgeUrl" in parameters or (stack_outputs(stack) and not stack_outputs(gpu_stack))
    # First, so that a missing Docker engine is found before anything is made.
    sam("build")
    if not has_own_judge:
        overrides = _overrides(gpu | {"AppStack": stack})
        sam("deploy", "--template-file", GPU_TEMPLATE, "--stack-name", gpu_stack, *_CONFIG, *overrides)
        app |= stack_outputs(gpu_stack)
    sam("deploy", "--stack-name", stack, *_overrides(app))


def _overrides(parameters: Mapping[str, str]) -> list[str]:
    pairs = [f'{name}="{value}"' for name, value in parameters.items()]
    return ["--parameter-overrides", *pairs] if pairs else []


def main() -> None:
    parser = argparse.ArgumentParser(prog="make deploy")
    parser.add_argument("--stack", default=STACK)
    parser.add_argument("parameters", nargs="*", metavar="Name=value")
    arguments = parser.parse_args()
    stack = arguments.stack
    try:
        deploy(stack, parse_parameters(arguments.parameters), lambda *a: subprocess.check_call(["sam", *a]))
        print(f"The API is at {stack_outputs(stack)['ApiUrl']}. Make a key for it:")
        print(f"  .venv/bin/facetscore keys create me --scope admin --stack {stack}")
    except (FacetscoreError, BotoCoreError, ClientError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
