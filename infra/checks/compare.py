"""`make compare`: score the same conversations through a running `make stack` and with the CLI."""

import json
import os
import subprocess
import sys
import time
import uuid

import boto3
import requests

from facetscore.aws.outputs import stack_resources
from facetscore.aws.wiring import aws_store
from facetscore.digest import digest
from facetscore.pipeline.intake import named_key
from facetscore.pipeline.scores import conversation_scores
from facetscore.scoring.model import Score
from infra.local.template import ROOT, STACK

TOLERANCE = 0.02
PATIENCE_SECONDS = 1800


def main() -> None:
    file = sys.argv[1] if sys.argv[1:] else str(ROOT / "infra/events/conversations.jsonl")
    *uploaded, posted = lines = _cli("convert", file)
    stored = {_name(score): score for score in _through_the_stack(uploaded, posted)}
    command = ["score", "-", "--format", "jsonl", "--no-cache", "--explain", "none"]
    printed = {_name(score): score for score in map(Score.model_validate_json, _cli(*command, lines=lines))}
    differences = [
        abs(ours - theirs)
        for name in stored.keys() & printed.keys()
        for ours, theirs in zip(_figures(stored[name]), _figures(printed[name]), strict=True)
    ]
    report = {
        "scores": len(stored),
        "only_in_table": sorted(stored.keys() - printed.keys()),
        "only_from_cli": sorted(printed.keys() - stored.keys()),
        "largest_difference": round(max(differences), 6),
        # The same for two runs that stored the same facets at the same levels.
        "levels_digest": digest(sorted((name, score.score or 0) for name, score in stored.items())),
    }
    print(json.dumps(report))
    sys.exit(stored.keys() != printed.keys() or max(differences) > TOLERANCE)


def _through_the_stack(uploaded: list[str], posted: str) -> list[Score]:
    resources = stack_resources(STACK)
    store = aws_store(resources)
    source = f"compare-{uuid.uuid4().hex[:8]}"
    name = f"uploads/source={source}/conversations.jsonl"
    boto3.client("s3").put_object(Bucket=resources.bucket, Key=name, Body="\n".join(uploaded).encode())
    requests.post(
        f"{os.environ['FACETSCORE_API_URL']}/conversations?source={source}",
        posted.encode(),
        headers={"Authorization": f"Bearer {os.environ['FACETSCORE_API_KEY']}"},
        timeout=60,
    ).raise_for_status()
    scores: list[Score] = []
    deadline = time.monotonic() + PATIENCE_SECONDS
    for line in [*uploaded, posted]:
        key = named_key(source, json.loads(line)["id"])
        while not (head := store.head(key)) or head.status != "complete":
            if time.monotonic() > deadline or (head and head.status == "failed"):
                sys.exit(f"error: conversation {key} did not complete: {head and head.error}")
            time.sleep(2)
        scores += conversation_scores(store, key, head.version)
    return scores


def _cli(*arguments: str, lines: list[str] | None = None) -> list[str]:
    environment = {"FACETSCORE_JUDGE": "vllm"} | os.environ if "FACETSCORE_JUDGE_URL" in os.environ else None
    command = [sys.executable, "-m", "facetscore", *arguments]
    given = "\n".join(lines or ())
    done = subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, env=environment, check=True
    )
    return done.stdout.strip().split("\n")


def _name(score: Score) -> str:
    return f"{score.conversation_id}/{score.turn}/{score.facet}"


def _figures(score: Score) -> tuple[float, ...]:
    return score.distribution or (-1,) * 5


if __name__ == "__main__":
    main()
