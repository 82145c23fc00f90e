"""Records the AWS calls of a run through all the handlers' paths, and holds them against the roles."""

import time
from dataclasses import replace

import boto3
import pytest
import time_machine

from facetscore.pipeline import ingest, layout
from facetscore.pipeline.erasure import erase
from facetscore.pipeline.keys import create_key
from infra.checks.calls import Call, Recorder
from infra.checks.corpus import FACETS
from infra.local.functions import InProcess
from infra.local.server import moto_server
from infra.local.stack import SCHEDULED, Stack
from infra.local.template import Template
from tests.datasets.helpers import cycled
from tests.pipeline.worlds import ANGRY, AT_RISK, Cloud, chat, lines
from tests.prompts.cast import ANGER, BLIND, active, force, staff
from tests.web.client import Client

# Lambda itself polls and logs with the function's role, and SNS uses the topic's key with it.
NOT_THE_HANDLERS = {"sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "logs", "kms"}


@pytest.fixture(scope="module")
def run(few_facets):
    settings, embedder = few_facets
    recorder = Recorder()
    with moto_server(wrap=recorder.wrap), pytest.MonkeyPatch.context() as patch:
        patch.setattr(ingest, "BATCH_CONVERSATIONS", 2)
        secret = boto3.client("secretsmanager").create_secret(Name="judge", SecretString="the key")["ARN"]
        template = Template({"JudgeSecretArn": secret, "AuditorSecretArn": secret})
        functions = {}

        def start(name, spec, overrides):
            return functions.setdefault(name, InProcess(name, spec, overrides))

        stack = Stack(template, {"FACETSCORE_FACETS": settings["facets"]}, start=recorder.starting(start))
        assert functions["score"].pipeline.services.settings.judge_api_key.get_secret_value() == "the key"
        tour(staff(Cloud(stack, embedder, functions)))
    return recorder, template.functions()


def tour(world):
    stack, key = world.stack, create_key(world.store.keys, "test", ["admin"])

    def request(method, target, body=None):
        status, reply = stack.request(method, target, key, body)
        assert status < 300
        return reply

    # Posted, then longer, shorter and edited; then uploaded likewise, on a catalogue of the user's.
    versions = [chat("a", AT_RISK), chat("a", AT_RISK, "Call us."), chat("a", AT_RISK), chat("a", ANGRY)]
    for version in versions:
        posted = request("POST", "/conversations", version)["key"]
        world.drain()
    world.configure(jobs_per_message=4, retention_days=1)
    world.upload("facets/ours.csv", FACETS.replace("hedging", "sarcasm"))
    for version in versions:
        world.upload("uploads/source=s/a.jsonl", lines(version, chat("b", "Hi"), chat("c", "Hello")))
        world.drain()
    assert [head.status for head in world.heads()] == ["complete"] * 4
    assert world.status("facets/ours.csv").status == "complete"

    # The rest of the API, and the pages.
    api, score = (
        Client(lambda event: stack.invoke("api", event), key),
        f"/conversations/{posted}/scores/0/joy",
    )
    waiting = request("POST", "/score/turn?wait=0", {"content": "Hi", "context": [{"content": "Hello"}]})
    request("POST", "/retrieve", {"text": ANGRY})
    request("POST", f"{score}/explanation?wait=0")
    request("PUT", f"{score}/review", {"score": 2})
    for page in ("/health", "/ui/explore?facet=anger", "/ui/review", f"/ui/conversations/{waiting['key']}"):
        assert api.get(page).status == 200
    assert api.send("POST", "/facets?mode=replace", FACETS).status == 202
    world.drain()
    assert request("GET", score)["explained"]
    assert api.send("POST", "/datasets/mine", ["Why is the sky blue?"]).status == 201
    for page in ("/ui/datasets", f"/ui/datasets/quiz/runs/{cycled(world).id}"):
        assert api.get(page).status == 200
    assert api.send("DELETE", "/datasets/quiz").status == 200

    # A harmful prompt is forced live, used, audited and rolled back.
    world.upload("uploads/angry.jsonl", lines(*(chat(f"angry-{n}", ANGRY) for n in range(7))))
    world.drain()
    force(world, ANGER, BLIND)
    request("POST", "/conversations", chat("under-it", ANGRY))
    world.drain()
    assert api.get("/ui/prompts").status == 200
    assert "AuditsDone" in stack.invoke("upkeep", SCHEDULED)
    assert active(world, ANGER) == "standard"

    # Deleted, with messages still to come.
    world.upload("uploads/source=s/late.jsonl", lines(chat("b", "Hi", "More")))
    for name in ("b", "c"):
        doomed = next(head.key for head in world.heads() if head.id == name)
        request("GET", f"/conversations/{doomed}")
        request("DELETE", f"/conversations/{doomed}?uploads=true")
    request("POST", "/conversations", chat("a", ANGRY, "Sorry."))
    stack.step()
    erase(world.store, posted)
    world.store.blobs.put(layout.result(posted, 2), b"as if written by a worker that died")
    world.drain()

    # Every step fails, and its messages are given up or lost; then all of it expires.
    world.upload("uploads/stuck.jsonl", lines(chat("d", "Hi")))
    request("POST", "/conversations", chat("e", "Hi"))
    stack.step()
    world.upload("uploads/big.jsonl", lines(*(chat(name, "Hi") for name in "fgh")))
    stack.step()
    world.upload("facets/stuck.csv", FACETS)
    request("POST", "/conversations", chat("i", "Hi"))
    dead = next(mapped for mapped in stack.mappings if mapped.function == "upkeep")
    for mapped in stack.mappings:
        for record in stack.receive(mapped):
            stack.deliver(mapped, [record | {"body": "garbled"}])
            stack.sqs.send_message(QueueUrl=dead.url, MessageBody=record["body"])
    stack.step()
    request("POST", "/conversations", chat("j", "Hi"))
    world.lose_messages()
    with time_machine.travel(time.time() + 2 * 24 * 3600):
        assert {"Stalled", "DaysRolledUp", "Expired"} == stack.invoke("upkeep", SCHEDULED).keys()


def test_each_role_allows_every_call_that_its_function_made(run):
    recorder, functions = run
    assert {call.function for call in recorder.calls} == functions.keys()
    assert any(call.function == "index" and "/index/" in call.resource for call in recorder.calls)
    assert recorder.denied(functions) == set()


def test_no_role_allows_an_action_that_its_function_never_used(run):
    recorder, functions = run
    used = {(call.function, call.action) for call in recorder.calls}
    granted = {
        (name, action)
        for name, function in functions.items()
        for statement in function["Statements"]
        for action in statement["Action"]
        if not NOT_THE_HANDLERS & {action, action.partition(":")[0]}
    }
    # Without this one, a staged batch that is gone would be a 403.
    assert granted - used == {("ingest", "s3:ListBucket")}


@pytest.mark.parametrize(
    "call",
    [
        Call("route", "dynamodb:PutItem", "table/facetscore-TurnScores", ("conversation#1",)),
        Call("score", "dynamodb:PutItem", "table/facetscore-TurnScores", ("catalogue",)),
        Call("api", "dynamodb:PutItem", "table/facetscore-Keys", ("keys",)),
    ],
)
def test_the_check_can_refuse(call):
    recorder = Recorder()
    recorder.calls = {replace(call, resource=f"arn:aws:dynamodb:us-east-1:123456789012:{call.resource}")}
    assert recorder.denied(Template({}).functions()) == recorder.calls
