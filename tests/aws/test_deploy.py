import json

import boto3
import pytest

from facetscore.errors import InputError
from infra.deploy import deploy
from infra.local.server import moto_in_process


@pytest.fixture
def sam():
    """Stands in for the SAM CLI: it makes stacks with one output, and keeps each deployment's overrides."""
    deployed = {}

    def run(command, *arguments):
        if command == "deploy":
            name = arguments[arguments.index("--stack-name") + 1]
            deployed[name] = {argument for argument in arguments if "=" in argument}
            if name not in str(boto3.client("cloudformation").list_stacks()).split("'"):
                body = {"Resources": {}, "Outputs": {"JudgeUrl": {"Value": f"http://{name}"}}}
                boto3.client("cloudformation").create_stack(StackName=name, TemplateBody=json.dumps(body))

    run.deployed = deployed
    with moto_in_process():
        yield run


def test_the_gpu_stack_comes_first_and_its_outputs_feed_the_other(sam):
    deploy("app", {"MaxGpus": "2", "AlertRules": "a>=4, b<2"}, sam)
    assert list(sam.deployed.items()) == [
        ("app-gpu", {'MaxGpus="2"', 'AppStack="app"'}),
        ("app", {'AlertRules="a>=4, b<2"', 'JudgeUrl="http://app-gpu"'}),
    ]


def test_a_stack_with_its_own_judge_never_gets_gpus(sam):
    deploy("app", {"JudgeUrl": "https://judge"}, sam)
    deploy("app", {"TopK": "10"}, sam)
    assert sam.deployed == {"app": {'TopK="10"'}}


@pytest.mark.parametrize(("stack", "parameters"), [("App", {}), ("app", {"Topk": "1"})])
def test_a_mistake_is_found_before_anything_is_made(sam, stack, parameters):
    with pytest.raises(InputError):
        deploy(stack, parameters, sam)
    assert sam.deployed == {}
