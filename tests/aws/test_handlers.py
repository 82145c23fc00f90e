import json
import time

import boto3
import time_machine

from facetscore.aws.messages import jobs_in
from facetscore.errors import JudgeUnavailableError
from facetscore.pipeline.upkeep import redrive
from infra.local.functions import Context
from tests.pipeline.worlds import ANGRY, AT_RISK, chat, failing, lines


def wait(cloud, clock, minutes):
    for _ in range(minutes // 15):
        cloud.drain()
        clock.shift(15 * 60)
    cloud.drain()


def test_an_hour_without_the_judge_delays_work_and_fails_none(cloud):
    cloud.judge.read = failing(JudgeUnavailableError("start it"))
    key = cloud.post(chat("a", ANGRY, "Sorry.")).key
    with time_machine.travel(time.time()) as clock:
        wait(cloud, clock, 75)
        assert cloud.store.head(key).model_dump(include={"status", "error"}) == {
            "status": "pending",
            "error": "start it",
        }
        del cloud.judge.read
        wait(cloud, clock, 15)
    assert [event["detail-type"] for event in cloud.events()] == ["Conversation complete"]


def test_one_bad_message_goes_to_the_dead_letters_alone_and_a_redrive_runs_it(cloud, caplog):
    router = cloud.stack.functions["route"].pipeline.services.router
    plans = router.plans
    router.plans = lambda turns, **named: (
        int(turns[0].content) if "poison" in turns[0].content else plans(turns, **named)
    )
    cloud.upload("uploads/a.jsonl", lines(chat("bad", "poison words"), chat("good", ANGRY)))
    with time_machine.travel(time.time()) as clock:
        wait(cloud, clock, 21 * 15)
        assert [head.status for head in cloud.heads()] == ["failed", "complete"]
        del router.plans
        assert redrive(cloud.store) == (1, 0)
        cloud.drain()
    assert cloud.status("a.jsonl").status == "complete"
    logged = str([vars(record) for record in caplog.records])
    assert "ValueError at" in logged
    assert "poison words" not in logged


def test_a_bulk_upload_does_not_hold_up_the_webhook(cloud):
    cloud.upload("uploads/bulk.jsonl", lines(*(chat(str(number), "Hi") for number in range(40))))
    for _ in range(3):
        cloud.stack.step()
    key = cloud.post(chat("urgent", ANGRY)).key
    for _ in range(2):
        cloud.stack.step()
    assert cloud.store.head(key).status == "complete"
    assert cloud.status("bulk.jsonl").conversations["pending"] >= 20


def test_messages_are_handed_back_when_time_runs_short(cloud, monkeypatch):
    cloud.post(chat("a", "One", "Two", "Three"))
    cloud.stack.step()
    (mapped,) = (mapped for mapped in cloud.stack.mappings if mapped.arn.endswith("live_score"))
    monkeypatch.setattr(Context, "get_remaining_time_in_millis", lambda _: 1 if cloud.judge.prompts else 1000)
    assert (
        len(cloud.stack.invoke("score", {"Records": cloud.stack.receive(mapped)})["batchItemFailures"]) == 2
    )


def test_an_alert_is_also_one_notice(cloud):
    sqs = cloud.stack.sqs
    url = sqs.create_queue(QueueName="pager")["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
    boto3.client("sns").subscribe(TopicArn=cloud.stack.resources.topic, Protocol="sqs", Endpoint=arn)
    cloud.score(chat("a", AT_RISK))
    (notice,) = sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10)["Messages"]
    assert json.loads(notice["Body"])["Subject"] == "facetscore alert: self-harm>=4"
    assert "hurting" not in notice["Body"]


def test_notifications_are_decoded_and_folders_passed_over():
    def keys(key):
        found = {"key": key, "versionId": "v", "size": 1, "sequencer": "0A"}
        record = {"eventTime": "2026-03-01T10:00:00.120Z", "s3": {"object": found}}
        return [job.key for job in jobs_in(json.dumps({"Records": [record]}))]

    assert keys("uploads/caf%C3%A9+1%2B1.json") == ["uploads/café 1+1.json"]
    assert keys("uploads/folder/") == []
