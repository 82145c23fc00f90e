"""What Lambda does between a queue and a function, and the stack as a whole."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import boto3

from facetscore.aws.outputs import stack_resources
from facetscore.aws.wiring import aws_store
from facetscore.pipeline.logs import describe
from facetscore.web.gateway import http_event
from infra.local.functions import InProcess, Start
from infra.local.resources import create_resources
from infra.local.template import STACK, Template, Tree

SCHEDULED = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}


@dataclass(frozen=True)
class Mapped:
    """An event source mapping."""

    function: str
    arn: str
    url: str
    batch_size: int


class Stack:
    """Needs moto to be running, in this process or at AWS_ENDPOINT_URL."""

    def __init__(
        self,
        template: Template,
        overrides: Mapping[str, str],
        *,
        api_url: str = "http://localhost",
        start: Start = InProcess,
    ) -> None:
        os.environ.update(POWERTOOLS_METRICS_DISABLED="true", POWERTOOLS_METRICS_NAMESPACE=STACK)
        create_resources(template, api_url)
        self.template = template
        self.resources = stack_resources(STACK)
        self.store = aws_store(self.resources)
        self.sqs = boto3.client("sqs")
        specs = template.functions()
        self.functions = {name: start(name, spec, overrides) for name, spec in specs.items()}
        self.mappings = [
            Mapped(
                name,
                arn,
                self.sqs.get_queue_url(QueueName=arn.split(":")[-1])["QueueUrl"],
                source["BatchSize"],
            )
            for name, spec in specs.items()
            for source in (event["Properties"] for event in spec["Events"].values())
            if (arn := source.get("Queue"))
        ]

    def invoke(self, function: str, event: Tree) -> Any:
        return self.functions[function].invoke(event)

    def request(self, method: str, target: str, key: str | None = None, body: Any = None) -> tuple[int, Any]:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        reply = self.invoke("api", http_event(method, target, headers, json.dumps(body).encode()))
        return reply["statusCode"], json.loads(reply["body"])

    def upload(self, key: str, body: str | bytes) -> None:
        self.store.blobs.put(key, body.encode() if isinstance(body, str) else body)

    def subscribe(self) -> Callable[[], list[Tree]]:
        """Listen to the bus. The function returned takes the events so far."""
        url = self.sqs.create_queue(QueueName="listener")["QueueUrl"]
        arn = self.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])["Attributes"][
            "QueueArn"
        ]
        events, bus = boto3.client("events"), self.resources.bus
        events.put_rule(Name="listener", EventBusName=bus, EventPattern='{"source": ["facetscore"]}')
        events.put_targets(Rule="listener", EventBusName=bus, Targets=[{"Id": "queue", "Arn": arn}])

        def take() -> list[Tree]:
            heard = []
            while records := self.receive(Mapped("", arn, url, 10)):
                heard += [json.loads(record["body"]) for record in records]
                self._delete(url, records)
            return heard

        return take

    def receive(self, mapped: Mapped, wait: int = 0) -> list[Tree]:
        """A batch, as Lambda hands it to a function."""
        reply = self.sqs.receive_message(
            QueueUrl=mapped.url,
            MaxNumberOfMessages=mapped.batch_size,
            WaitTimeSeconds=wait,
            MessageSystemAttributeNames=["All"],
        )
        return [
            {
                "messageId": message["MessageId"],
                "receiptHandle": message["ReceiptHandle"],
                "body": message["Body"],
                "attributes": message["Attributes"],
                "messageAttributes": {},
                "eventSource": "aws:sqs",
                "eventSourceARN": mapped.arn,
            }
            for message in reply.get("Messages", ())
        ]

    def deliver(self, mapped: Mapped, records: list[Tree]) -> None:
        """Invoke the function, and delete the messages that it did not report as failed."""
        try:
            reply = self.invoke(mapped.function, {"Records": records})
        except Exception as error:
            logging.getLogger(__name__).error("%s failed: %s", mapped.function, describe(error))
            return
        failed = {failure["itemIdentifier"] for failure in reply["batchItemFailures"]}
        self._delete(mapped.url, [record for record in records if record["messageId"] not in failed])

    def step(self) -> bool:
        """Deliver one batch from each queue. False if none had a visible message."""
        batches = [(mapped, records) for mapped in self.mappings if (records := self.receive(mapped))]
        for mapped, records in batches:
            self.deliver(mapped, records)
        return bool(batches)

    def drain(self) -> None:
        while self.step():
            pass

    def _delete(self, url: str, records: list[Tree]) -> None:
        if entries := [{"Id": r["messageId"], "ReceiptHandle": r["receiptHandle"]} for r in records]:
            self.sqs.delete_message_batch(QueueUrl=url, Entries=entries)
