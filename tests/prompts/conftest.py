import pytest

from tests.datasets.chat_server import ChatServer
from tests.pipeline.worlds import cloud, few_facets, laptop, world  # noqa: F401
from tests.prompts.cast import Auditor


@pytest.fixture
def auditor():
    model = Auditor()
    with ChatServer(large=model) as server:
        model.server = server
        yield model
