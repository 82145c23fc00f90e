import json
import re

import pytest

from facetscore.aws.handling import FIRST_WAIT, LONGEST_WAIT
from facetscore.pipeline import layout
from facetscore.reporting.rules import Rule
from infra.local.template import Template, load

TEMPLATE = Template({})
QUEUES = {queue["QueueName"]: queue for queue in TEMPLATE.resources("AWS::SQS::Queue").values()}
SOURCES = [
    (function, event["Properties"], QUEUES[event["Properties"]["Queue"].split(":")[-1]])
    for function in TEMPLATE.functions().values()
    for event in function["Events"].values()
    if event["Type"] == "SQS"
]


def test_every_queue_is_consumed_as_lambda_advises():
    assert sorted(queue["QueueName"] for _, _, queue in SOURCES) == sorted(QUEUES)
    for function, source, queue in SOURCES:
        assert queue["VisibilityTimeout"] >= 6 * function["Timeout"]
        assert queue["MessageRetentionPeriod"] == 14 * 24 * 3600
        assert source["FunctionResponseTypes"] == ["ReportBatchItemFailures"]
        assert int(source["ScalingConfig"]["MaximumConcurrency"]) >= 2
        if function["LogicalId"] != "UpkeepFunction":
            assert queue["RedrivePolicy"]["maxReceiveCount"] >= 5


@pytest.mark.parametrize("name", ["facetscore-score", "facetscore-live_score"])
def test_a_message_outlasts_a_judge_outage_of_23_hours(name):
    tries = QUEUES[name]["RedrivePolicy"]["maxReceiveCount"]
    assert sum(min(FIRST_WAIT * 2**n, LONGEST_WAIT) for n in range(tries - 1)) > 23 * 3600


def test_only_inputs_trigger_anything():
    (bucket,) = TEMPLATE.resources("AWS::S3::Bucket").values()
    watched = bucket["NotificationConfiguration"]["QueueConfigurations"]
    prefixes = [rule["Value"] for wanted in watched for rule in wanted["Filter"]["S3Key"]["Rules"]]
    assert prefixes == [layout.UPLOADS, layout.FACETS]
    for name, function in TEMPLATE.functions().items():
        written = [s["Resource"] for s in function["Statements"] if "s3:PutObject" in s["Action"]]
        # The API passes on a user's facet CSV. No queue feeds it, so that cannot loop.
        allowed = [layout.FACETS] if name == "api" else []
        assert [prefix for prefix in prefixes if f"/{prefix}" in str(written)] == allowed


def test_each_function_has_its_own_role_with_no_wildcard_action_or_resource():
    functions = TEMPLATE.functions().values()
    assert len({function["Role"] for function in functions}) == len(functions)
    for statement in (statement for function in functions for statement in function["Statements"]):
        assert "*" not in str(statement["Action"])
        assert statement["Resource"] != "*"


def test_the_dashboard_is_json():
    (dashboard,) = TEMPLATE.resources("AWS::CloudWatch::Dashboard").values()
    assert all(
        widget["properties"]["metrics"] for widget in json.loads(dashboard["DashboardBody"])["widgets"]
    )


def test_no_alert_rule_that_would_stop_the_functions_can_be_deployed():
    pattern = load("template.yaml")["Parameters"]["AlertRules"]["AllowedPattern"]
    tried = [f"a-b{sign}{level}, c>=4" for sign in (">=", "<=", ">", "<", "=", "!") for level in range(7)]
    allowed = [text for text in tried if re.fullmatch(pattern, text)]
    assert [len(Rule.parse_all(text)) for text in allowed] == [2] * 23


def test_the_gpu_stack_watches_real_queues_and_its_outputs_are_parameters():
    gpu = load("infra/gpu.yaml")
    watched = set(re.findall(r"\$\{AppStack\}(-\w+)", str(gpu)))
    assert {f"facetscore{name}" for name in watched} == {name for name in QUEUES if name.endswith("score")}
    assert gpu["Outputs"].keys() < load("template.yaml")["Parameters"].keys()
