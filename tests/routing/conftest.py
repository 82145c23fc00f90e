import pytest

from facetscore.bootstrap import Services
from facetscore.settings import Settings


@pytest.fixture(scope="package")
def services(home):
    return Services(Settings())
