import pytest

from facetscore.bootstrap import Services
from facetscore.conversations.model import Conversation, Turn
from facetscore.run import Run
from facetscore.settings import load_settings
from tests.support.judge_server import JudgeServer


@pytest.fixture
def server():
    with JudgeServer() as running:
        yield running


@pytest.fixture
def score(server, tmp_path):
    """Scores the last of some turns through the vLLM judge and the stand-in server."""

    def last_turn(*texts, only=("anger",), context=None, **settings):
        turns = [Turn(role=("user", "assistant")[n % 2], content=text) for n, text in enumerate(texts)]
        defaults = {"judge": "vllm", "judge_url": server.url, "home": tmp_path, "judge_retries": 1}
        run = Run(Services(load_settings(**defaults | settings)), only=tuple(only), turns="last")
        [turn] = run.score([Conversation(id="chat", turns=turns, context=context)])
        return turn.scores

    return last_turn
