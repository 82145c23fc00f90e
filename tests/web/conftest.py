import pytest

from tests.pipeline.worlds import cloud, few_facets, laptop, world  # noqa: F401
from tests.web.client import client_of


@pytest.fixture
def client(world):  # noqa: F811
    return client_of(world)


@pytest.fixture
def local(laptop):  # noqa: F811
    return client_of(laptop)
