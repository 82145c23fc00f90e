"""Checks each part of a set-up, and names the fix for any that fails."""

import os
import tempfile
from collections.abc import Callable, Iterator
from typing import Literal

from pydantic import BaseModel

from facetscore.bootstrap import Services
from facetscore.errors import FacetscoreError, SetupError

Status = Literal["ok", "note", "failed"]
Result = tuple[Status, str]


class Finding(BaseModel):
    check: str
    status: Status
    detail: str


def examine(services: Services) -> Iterator[Finding]:
    checks: dict[str, Callable[[Services], Result]] = {
        "home": _home,
        "catalogue": lambda s: ("ok", f"{len(s.catalogue.facets)} facets, version {s.catalogue.version}"),
        "embedder": lambda s: ("ok", f"{s.settings.embedder}, {s.embedder.embed(['a']).shape[1]} dimensions"),
        "aws": _aws,
        "index": _index,
        "judge": _judge,
        "calibration": _calibration,
    }
    for name, check in checks.items():
        try:
            status, detail = check(services)
        except FacetscoreError as error:
            status, detail = "failed", str(error)
        yield Finding(check=name, status=status, detail=detail)


def _home(services: Services) -> Result:
    home = services.settings.home
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError as error:
        raise SetupError(f"{home}: {error.strerror}; set FACETSCORE_HOME to a writable folder") from None
    return "ok", str(home)


def _aws(services: Services) -> Result:
    if not (services.index_uri.startswith("s3://") or os.environ.get("FACETSCORE_STACK")):
        return "ok", "not used: neither FACETSCORE_STACK nor an s3:// index is set"
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        session = boto3.Session()
        if not session.region_name:
            raise SetupError("no region; set AWS_DEFAULT_REGION")
        client = session.client("sts", config=Config(connect_timeout=5, retries={"total_max_attempts": 1}))
        return "ok", f"account {client.get_caller_identity()['Account']} in {session.region_name}"
    except (BotoCoreError, ClientError) as error:
        raise SetupError(f"{error}; run `aws configure`, or check AWS_PROFILE and AWS_ENDPOINT_URL") from None


def _index(services: Services) -> Result:
    services.router.nearest("Thank you!", 1)
    return "ok", services.index_uri


def _judge(services: Services) -> Result:
    method = services.scorer.examiner.probe()
    passed = f"{services.settings.judge} with {services.judge.model} gave the known answer"
    if method == "self-consistency":
        return (
            "note",
            f"{passed}, but no probabilities, so each question is sampled; turn on log-probabilities",
        )
    return "ok", passed


def _calibration(services: Services) -> Result:
    calibration = services.scorer.calibration
    if not (calibration.kinds or calibration.facets):
        return "note", f"none for {calibration.model}; fit one with `facetscore calibrate LABELLED.jsonl`"
    return "ok", f"version {calibration.version}, with {len(calibration.facets)} facets fitted on their own"
