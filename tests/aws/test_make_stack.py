import json
import os
import socket
import subprocess
import sys

from infra.local.template import ROOT
from tests.support.judge_server import JudgeServer


def test_the_running_stack_agrees_with_the_cli(few_facets, tmp_path):
    env_file = tmp_path / "stack.env"
    with JudgeServer() as judge:
        variables = {"FACETSCORE_JUDGE_URL": judge.url, "FACETSCORE_FACETS": few_facets[0]["facets"]}
        options = {"cwd": ROOT, "env": os.environ | variables, "text": True, "stdout": subprocess.PIPE}
        command = [
            sys.executable,
            "-m",
            "infra.local",
            "--port",
            "0",
            "--env-file",
            env_file,
            "JobsPerMessage=1",
        ]
        with subprocess.Popen(command, **options) as stack:
            try:
                assert any("facetscore upload" in line for line in stack.stdout)
                compare = f'. "{env_file}" && python -m infra.checks.compare'
                report = json.loads(subprocess.run(compare, shell=True, timeout=240, **options).stdout)
            finally:
                stack.terminate()
    assert report["scores"] > 20
    assert (report["only_in_table"], report["only_from_cli"], report["largest_difference"]) == ([], [], 0)
    assert stack.returncode == 0


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "infra.local", "--port", str(port - 1)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "in use" in done.stderr
    assert "Traceback" not in done.stderr
