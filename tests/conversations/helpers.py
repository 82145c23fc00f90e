import io
import json

from facetscore.conversations.reader import ReadOptions, ReadProblem, read_stream


class Pipe:
    """A stream that cannot seek and gives short reads, like an S3 body."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def read(self, size):
        return self._data.read(min(size, 4001))


def read(data, name="f", speakers=None, columns=None):
    if not isinstance(data, str | bytes):
        data = json.dumps(data)
    data = data.encode() if isinstance(data, str) else data
    return list(read_stream(Pipe(data), name, ReadOptions.parse(speakers, columns)))


def brief(items):
    """Each conversation as `u:Hi|a:Hello`, and each problem as its message."""
    return [
        str(item)
        if isinstance(item, ReadProblem)
        else "|".join(f"{t.role[0]}:{t.content}" for t in item.turns)
        for item in items
    ]


def chat(script):
    """The messages of `u:Hi|a:Hello`."""
    roles = {"u": "user", "a": "assistant", "s": "system", "t": "tool"}
    return [{"role": roles[part[0]], "content": part[2:]} for part in script.split("|") if part]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def bedrock(request, response, second=0):
    return {
        "schemaType": "ModelInvocationLog",
        "timestamp": f"2026-01-05T09:00:{second:02}Z",
        "requestId": f"r{second}",
        "input": {"inputBodyJson": request},
        "output": {"outputBodyJson": response},
    }
