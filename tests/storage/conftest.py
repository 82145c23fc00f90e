import pytest

from facetscore.aws.outputs import stack_resources
from facetscore.aws.wiring import aws_store
from facetscore.pipeline.local import LocalPipeline
from facetscore.settings import Settings
from infra.local.resources import create_resources
from infra.local.server import moto_in_process
from infra.local.template import STACK, Template


@pytest.fixture(scope="module", params=["laptop", "aws"])
def store(request, tmp_path_factory):
    if request.param == "laptop":
        yield LocalPipeline(Settings(home=tmp_path_factory.mktemp("store"))).store
        return
    with moto_in_process():
        create_resources(Template({}), "http://localhost")
        yield aws_store(stack_resources(STACK))
