import pytest

from tests.cli.conftest import cli, server  # noqa: F401
from tests.datasets.chat_server import ChatServer
from tests.datasets.helpers import STRONG_AND_WEAK
from tests.pipeline.worlds import cloud, few_facets, laptop, world  # noqa: F401


@pytest.fixture
def embedder(few_facets):  # noqa: F811
    return few_facets[1]


@pytest.fixture
def chats():
    with ChatServer(**STRONG_AND_WEAK) as running:
        yield running
