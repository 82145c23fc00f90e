"""`make ingest-memory`: the built ingest function on large files, and on files past the limits."""

import gzip
import json
import random
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack

from facetscore.conversations import limits
from facetscore.pipeline.uploads import latest_upload, upload_status
from infra.checks.corpus import conversation
from infra.checks.runtime import UnderRuntime
from infra.local.functions import Function, InProcess
from infra.local.server import moto_server
from infra.local.stack import Stack
from infra.local.template import Template, Tree

FILE_BYTES = 200_000_000
MEMORY_MEGABYTES = 256
_OPENING = b'{"messages": [{"role": "user", "content": "'


def _jsonl(turns: int, padding: int) -> bytes:
    chat = conversation(random.Random(1), "", turns)
    for message in chat["messages"]:
        message["content"] += " And so on." * padding
    count = FILE_BYTES // len(json.dumps(chat)) + 1
    return "\n".join(json.dumps(chat | {"id": str(number)}) for number in range(count)).encode()


# Each file, and the most batches to take in after it is split. The emulator is too slow for all short ones.
LARGE: dict[str, tuple[Callable[[], bytes], int]] = {
    "long.jsonl": (lambda: _jsonl(50, 170), sys.maxsize),
    "short.jsonl": (lambda: _jsonl(10, 8), 3),
}
REFUSED: dict[str, Callable[[], bytes]] = {
    "nested.json": lambda: b'{"messages": ' + b"[" * 1_000_000,
    "turns.json": lambda: json.dumps(conversation(random.Random(1), "1", limits.TURNS + 1)).encode(),
    "size.json": lambda: _OPENING + b"a" * 40_000_000 + b'"}]}',
    "bomb.jsonl.gz": lambda: gzip.compress(_OPENING) + gzip.compress(b"a" * 50_000_000) * 100,
}


def measure(name: str, body: bytes, most_batches: int) -> Tree:
    with moto_server(), ExitStack() as resources:

        def start(function: str, spec: Tree, overrides: Mapping[str, str]) -> Function:
            if function == "ingest":
                return UnderRuntime(function, spec, overrides, resources)
            return InProcess(function, spec, overrides)

        stack = Stack(Template({}), {}, start=start)
        (queue,) = (mapped for mapped in stack.mappings if mapped.function == "ingest")
        stack.deliver(queue, stack.receive(queue))  # S3's test message, which takes the cold start
        stack.upload(f"uploads/{name}", body)
        began = time.monotonic()
        stack.deliver(queue, stack.receive(queue))
        seconds = time.monotonic() - began
        while most_batches and (records := stack.receive(queue)):
            stack.deliver(queue, records)
            most_batches -= 1
        upload, ingest = latest_upload(stack.store, name), stack.functions["ingest"]
        assert upload
        assert isinstance(ingest, UnderRuntime)
        return {
            "file": name,
            "mb": round(len(body) / 1e6),
            "read_s": round(seconds, 2),
            "conversations": upload.conversations,
            "taken_in": sum(upload_status(stack.store, upload).conversations.values()),
            "peak_mb": ingest.peak_megabytes(),
            "problems": upload.problems,
        }


def main() -> None:
    failed = False
    for name, make in REFUSED.items():
        print(json.dumps(found := measure(name, make(), 0)), flush=True)
        failed |= limits.OVER not in str(found["problems"])
    for name, (make, most_batches) in LARGE.items():
        print(json.dumps(found := measure(name, make(), most_batches)), flush=True)
        failed |= bool(found["problems"]) or not found["taken_in"] or found["peak_mb"] >= MEMORY_MEGABYTES
    sys.exit(failed)


if __name__ == "__main__":
    main()
