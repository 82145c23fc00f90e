"""The pipeline on AWS, for a function from its environment or for the CLI from the stack's outputs."""

from typing import Annotated, Any, get_args

import boto3
from botocore.config import Config
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from facetscore.aws.dynamodb import DynamoRecords
from facetscore.aws.events import BusEvents
from facetscore.aws.s3 import S3Blobs
from facetscore.aws.sqs import SqsQueue
from facetscore.bootstrap import Services
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.store import QueueName, Store
from facetscore.settings import load_settings

Name = Annotated[str, Field(min_length=1)]

_CLIENTS = Config(retries={"mode": "standard", "max_attempts": 5}, connect_timeout=5)


class Resources(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FACETSCORE_", env_ignore_empty=True, extra="ignore")

    bucket: Name
    table: Name
    keys_table: Name
    # A queue's URL is this and its name.
    queue_prefix: Name
    bus: Name
    topic: Name
    judge_secret: str | None = None
    auditor_secret: str | None = None


def client(service: str) -> Any:
    return boto3.client(service, config=_CLIENTS)


def aws_store(resources: Resources) -> Store:
    dynamodb, sqs = client("dynamodb"), client("sqs")
    return Store(
        blobs=S3Blobs(client("s3"), resources.bucket),
        records=DynamoRecords(dynamodb, resources.table),
        keys=DynamoRecords(dynamodb, resources.keys_table),
        queues={name: SqsQueue(sqs, resources.queue_prefix + name) for name in get_args(QueueName)},
        events=BusEvents(client("events"), resources.bus, client("sns"), resources.topic),
    )


def from_environment() -> Pipeline:
    resources = Resources()
    secrets = {"judge_api_key": resources.judge_secret, "auditor_api_key": resources.auditor_secret}
    keys = {
        setting: client("secretsmanager").get_secret_value(SecretId=secret)["SecretString"]
        for setting, secret in secrets.items()
        if secret
    }
    return Pipeline(aws_store(resources), Services(load_settings(**keys)))
