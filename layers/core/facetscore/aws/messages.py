"""The jobs in an SQS message, which is one of ours or a notification from S3."""

import json
from datetime import datetime
from urllib.parse import unquote_plus

from facetscore.pipeline.clock import stamp
from facetscore.pipeline.jobs import FileJob, Job, parse_job


def jobs_in(body: str) -> list[Job]:
    message = json.loads(body)
    if message.get("Event") == "s3:TestEvent":
        return []
    if "Records" not in message:
        return [parse_job(body)]
    return [
        FileJob(
            key=key,
            version=record["s3"]["object"].get("versionId", ""),
            size=record["s3"]["object"]["size"],
            sequencer=record["s3"]["object"].get("sequencer", ""),
            at=stamp(datetime.fromisoformat(record["eventTime"])),
        )
        for record in message["Records"]
        # The console makes a folder as an empty object.
        if not (key := unquote_plus(record["s3"]["object"]["key"])).endswith("/")
    ]
