"""The AWS calls that each function makes, and whether its role allows them.

They are recorded at the emulator's door, so LanceDB's own S3 client is seen too.
"""

import io
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qs

from werkzeug import Request

from infra.local.functions import Start
from infra.local.server import Wsgi
from infra.local.template import ACCOUNT, REGION, Tree


@dataclass(frozen=True)
class Call:
    function: str
    action: str
    resource: str
    # DynamoDB's partition keys.
    leading_keys: tuple[str, ...] = ()

    def is_allowed_by(self, statement: Tree) -> bool:
        resources = statement["Resource"]
        condition = statement.get("Condition")
        keys = condition["ForAllValues:StringLike"]["dynamodb:LeadingKeys"] if condition else ["*"]
        return (
            statement["Effect"] == "Allow"
            and _matches(self.action, statement["Action"])
            and _matches(self.resource, resources if isinstance(resources, list) else [resources])
            and all(_matches(key, keys) for key in self.leading_keys)
        )


class Recorder:
    """For a stack that runs one function at a time."""

    def __init__(self) -> None:
        self.calls: set[Call] = set()
        self.requests: Counter[str] = Counter()
        self._running: str | None = None

    def wrap(self, app: Wsgi) -> Wsgi:
        def recording(environ: Tree, start_response: Any) -> Any:
            if self._running:
                request = Request(environ)
                if "/s3/" in request.headers["Authorization"] and not request.args.keys() & {"delete"}:
                    body = b""  # an object, which is left to stream
                else:
                    environ["wsgi.input"] = io.BytesIO(body := request.get_data())
                calls = list(_calls(self._running, request, body))
                self.calls.update(calls)
                self.requests[calls[0].action] += 1
            return app(environ, start_response)

        return recording

    def starting(self, start: Start) -> Start:
        recorder = self

        class Watched:
            def __init__(self, name: str, spec: Tree, overrides: Mapping[str, str]) -> None:
                self._name = name
                with recorder._as(name):
                    self._function = start(name, spec, overrides)

            def invoke(self, event: Tree) -> Any:
                with recorder._as(self._name):
                    return self._function.invoke(event)

        return Watched

    def denied(self, functions: Mapping[str, Tree]) -> set[Call]:
        return {c for c in self.calls if not any(map(c.is_allowed_by, functions[c.function]["Statements"]))}

    @contextmanager
    def _as(self, function: str) -> Iterator[None]:
        self._running = function
        try:
            yield
        finally:
            self._running = None


def _matches(value: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(value, pattern) for pattern in patterns)


def _calls(function: str, request: Request, body: bytes) -> Iterator[Call]:
    service = request.headers["Authorization"].split("/")[3]
    arn = f"arn:aws:{service}:{REGION}:{ACCOUNT}:"
    action = f"{service}:{request.headers.get('X-Amz-Target', '').rpartition('.')[2]}"
    match service:
        case "s3":
            yield from (Call(function, *needed) for needed in _s3(request, body.decode()))
        case "sns":
            form = parse_qs(body.decode())
            yield Call(function, f"sns:{form['Action'][0]}", form["TopicArn"][0])
        case "sqs":
            yield Call(
                function, action.removesuffix("Batch"), arn + json.loads(body)["QueueUrl"].split("/")[-1]
            )
        case "events":
            yield Call(function, action, f"{arn}event-bus/{json.loads(body)['Entries'][0]['EventBusName']}")
        case "secretsmanager":
            yield Call(function, action, json.loads(body)["SecretId"])
        case "dynamodb":
            asked = json.loads(body)
            (table,) = asked.get("RequestItems") or [asked["TableName"]]
            index = f"/index/{asked['IndexName']}" if "IndexName" in asked else ""
            yield Call(function, action, f"{arn}table/{table}{index}", tuple(set(_partition_keys(asked))))
        case _:
            yield Call(function, action, "*")


def _s3(request: Request, body: str) -> Iterator[tuple[str, str]]:
    arn = "arn:aws:s3:::" + request.path.strip("/")
    version = "Version" if "versionId" in request.args else ""
    if "delete" in request.args:
        for named in body.split("<Object>")[1:]:
            key = named.partition("<Key>")[2].partition("</Key>")[0]
            yield f"s3:DeleteObject{'Version' if '<VersionId>' in named else ''}", f"{arn}/{key}"
    elif "/" not in arn:
        yield "s3:ListBucketVersions" if "versions" in request.args else "s3:ListBucket", arn
    else:
        verb = {"GET": "Get", "HEAD": "Get", "PUT": "Put", "POST": "Put", "DELETE": "Delete"}[request.method]
        yield f"s3:{verb}Object{version}", arn


def _partition_keys(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        for name, inner in node.items():
            yield from [inner["S"]] if name in ("pk", ":value") else _partition_keys(inner)
    elif isinstance(node, list):
        for inner in node:
            yield from _partition_keys(inner)
