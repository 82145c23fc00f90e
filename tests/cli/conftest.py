import pytest
from typer.testing import CliRunner

from facetscore.cli.main import app
from facetscore.errors import FacetscoreError
from tests.support.judge_server import JudgeServer


@pytest.fixture
def server(monkeypatch):
    with JudgeServer() as running:
        monkeypatch.setenv("FACETSCORE_JUDGE", "vllm")
        monkeypatch.setenv("FACETSCORE_JUDGE_URL", running.url)
        yield running


@pytest.fixture
def cli(server):
    def run(*words, stdin=None):
        result = CliRunner().invoke(app, list(map(str, words)), input=stdin)
        if result.exception and not isinstance(result.exception, SystemExit | FacetscoreError):
            raise result.exception
        return result

    return run
