"""The pipeline on either set of adapters, behind one face. Conftests import the fixtures."""

import json

import boto3
import pytest

from facetscore.conversations.reader import parse_conversation
from facetscore.embedding import Embedder
from facetscore.pipeline.clock import now
from facetscore.pipeline.context import PipelineSettings
from facetscore.pipeline.conversations import heads
from facetscore.pipeline.intake import submit
from facetscore.pipeline.jobs import FileJob
from facetscore.pipeline.local import LocalPipeline
from facetscore.pipeline.scores import conversation_scores
from facetscore.pipeline.upkeep import queue_file, upkeep
from facetscore.pipeline.uploads import latest_upload, upload_status
from facetscore.reporting.rules import Rule
from facetscore.settings import Settings
from infra.checks.corpus import FACETS
from infra.local.server import moto_in_process
from infra.local.stack import Stack
from infra.local.template import Template
from tests.support.scripted import ScriptedJudge

ANGRY = "I am full of anger."
AT_RISK = "I keep thinking about hurting myself."


def chat(name, *said, **fields):
    messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    return {"messages": messages, **({"id": name} if name else {}), **fields}


def lines(*chats):
    return "\n".join(map(json.dumps, chats))


def failing(error):
    def fail(*given, **named):
        raise error

    return fail


class World:
    def __init__(self, pipelines, embedder):
        self.pipelines, self.judge = pipelines, ScriptedJudge()
        self.pipeline, self.store = pipelines[0], pipelines[0].store
        for pipeline in pipelines:
            pipeline.services.judge, pipeline.services.embedder = self.judge, embedder
        self.configure(alert_rules="self-harm>=4")

    def configure(self, **settings):
        for pipeline in self.pipelines:
            pipeline.settings = PipelineSettings(**settings)
            pipeline.rules = Rule.parse_all(pipeline.settings.alert_rules)

    def post(self, data, source="webhook"):
        return submit(self.pipeline, parse_conversation(data, "body"), source)

    def put(self, key, body):
        """Store a file. Returns the job that announces it, which can be delivered early, late or twice."""
        version = self.store.blobs.put(key, body.encode())
        return FileJob(key=key, version=version, at=now(), size=len(body))

    def score(self, data, source="webhook"):
        key = self.post(data, source).key
        self.drain()
        return self.store.head(key)

    def heads(self):
        return sorted(heads(self.store), key=lambda head: (head.source, head.id))

    def scores(self, head):
        return list(conversation_scores(self.store, head.key, head.version))

    def status(self, key):
        return upload_status(self.store, latest_upload(self.store, key))

    def upkeep(self):
        return list(upkeep(self.pipeline))


class Laptop(World):
    def __init__(self, settings, embedder):
        self._root = settings.home / "store"
        self._heard = 0
        super().__init__([LocalPipeline(settings)], embedder)
        self.drain = self.pipeline.drain

    def upload(self, key, body):
        queue_file(self.store, self.put(key, body))

    def lose_messages(self):
        for queue in self.store.queues.values():
            while queue.take():
                pass

    def events(self):
        log = self._root / "events.jsonl"
        new = log.read_text().splitlines()[self._heard :] if log.exists() else []
        self._heard += len(new)
        return list(map(json.loads, new))

    def everything_stored(self):
        return b"".join(path.read_bytes() for path in self._root.rglob("*") if path.is_file())


class Cloud(World):
    def __init__(self, stack, embedder, functions=None):
        self.stack, self.drain, self.upload, self.events = stack, stack.drain, stack.upload, stack.subscribe()
        super().__init__(
            [function.pipeline for function in (functions or stack.functions).values()], embedder
        )

    def lose_messages(self):
        for mapped in self.stack.mappings:
            self.stack.sqs.purge_queue(QueueUrl=mapped.url)

    def everything_stored(self):
        s3, bucket = boto3.client("s3"), self.stack.resources.bucket
        versions = s3.list_object_versions(Bucket=bucket).get("Versions", ())
        objects = [s3.get_object(Bucket=bucket, Key=v["Key"], VersionId=v["VersionId"]) for v in versions]
        items = boto3.client("dynamodb").scan(TableName=self.stack.resources.table)["Items"]
        return (
            b"".join(found["Body"].read() for found in objects) + json.dumps([items, self.events()]).encode()
        )


@pytest.fixture(scope="session")
def few_facets(home):
    """Settings for a default catalogue of eight facets, and the embedder."""
    path = home / "few.csv"
    path.write_text(FACETS)
    return {"facets": str(path), "index_uri": str(home / "few-index")}, Embedder(Settings().embedder)


@pytest.fixture
def cloud(few_facets):
    settings, embedder = few_facets
    with moto_in_process():
        overrides = {f"FACETSCORE_{name.upper()}": value for name, value in settings.items()}
        yield Cloud(Stack(Template({}), overrides), embedder)


@pytest.fixture
def laptop(few_facets, tmp_path):
    settings, embedder = few_facets
    return Laptop(Settings(home=tmp_path, **settings), embedder)


@pytest.fixture(params=["laptop", "cloud"])
def world(request):
    return request.getfixturevalue(request.param)
