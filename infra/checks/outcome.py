"""All that a run left for its users, in a form that two runs can be compared by."""

import json
from collections import Counter
from dataclasses import dataclass

import boto3

from facetscore.aws.items import to_record
from facetscore.pipeline import layout, trends
from facetscore.pipeline.head import Head
from facetscore.pipeline.uploads import upload_status, uploads
from infra.local.stack import Stack
from infra.local.template import Tree

# How many versions came before the current one depends on the order of arrival.
_INCIDENTAL = ("version", "received", "result")


@dataclass
class Outcome:
    facts: Counter[str]
    pending: int
    repeated_events: int


def outcome(stack: Stack, events: list[Tree]) -> Outcome:
    """From a scan of the whole table, the result files and the events."""
    pages = boto3.client("dynamodb").get_paginator("scan").paginate(TableName=stack.resources.table)
    records = [to_record(item) for page in pages for item in page["Items"]]
    heads = {record.group: Head.of(record) for record in records if record.name == layout.HEAD}
    facts: Counter[str] = Counter()

    def note(kind: str, data: Tree) -> None:
        kept = {name: value for name, value in data.items() if name not in _INCIDENTAL}
        facts[f"{kind} {json.dumps(kept, sort_keys=True)}"] += 1

    for record in records:
        head = heads.get(record.group)
        if record.listing == trends.LISTING:
            note("trend", dict(record.data))
        elif head and (version := layout.version_of(record.name)):
            kind = record.name.partition("#")[0]
            if kind == layout.ENTRY:
                note("entry", {"key": head.key, "in": record.listing, "at": record.name.split("#", 2)[2]})
            elif version <= head.erased or (version == head.version and kind == "score"):
                note(kind, dict(record.data))
    announced = {(e["detail"]["key"], e["detail"]["version"], e["detail"].get("turns")) for e in events}
    for head in heads.values():
        note("conversation", head.summary().model_dump())
        if head.result:
            result = json.loads(stack.store.read(head.result))
            note("result", result["conversation"] | {"scores": len(result["scores"])})
        if (head.key, head.version, head.turns) in announced:
            note("event", {"key": head.key})
        if head.status == "deleted":
            facts.update(stack.store.blobs.keys(f"conversations/{head.key}/"))
            facts.update(stack.store.blobs.keys(f"results/{head.key}/"))
    distinct = {event["detail"]["event_id"]: event for event in events}
    for alert in (event["detail"] for event in distinct.values() if event["detail-type"] == "Alert"):
        if alert["version"] == heads[layout.group(alert["key"])].version:
            note("alert", {name: alert[name] for name in ("key", "turn", "rule")})
    statuses = [upload_status(stack.store, upload) for upload in uploads(stack.store)]
    for status in statuses:
        note("upload", status.model_dump())
    facts.update(stack.store.blobs.keys("staging/"))
    unfinished = [not head.settled for head in heads.values()] + [status.busy for status in statuses]
    return Outcome(facts, sum(unfinished), len(events) - len(distinct))
