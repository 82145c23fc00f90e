"""Where things are kept.

All of a conversation's records share one group. Those of a version are named `kind#version#...`, and its
blobs lie under two prefixes, so that whatever follows these rules is deleted with the conversation.
"""

from facetscore.storage.ports import Address

UPLOADS = "uploads/"
FACETS = "facets/"
ADDED_FACETS = "facets/add/"

HEAD = "head"
# Records that only put something of the current version in a listing. They go when it is superseded.
ENTRY = "entry"
# Records that name an upload which held the conversation.
HOLDER = "holder"


def group(key: str) -> str:
    return f"conversation#{key}"


def key_of(group: str) -> str:
    return group.partition("#")[2]


def address(key: str, kind: str, version: int, *rest: str | int) -> Address:
    """Numbers are padded, so that names sort by them."""
    parts = (f"{part:06}" if isinstance(part, int) else part for part in (kind, version, *rest))
    return group(key), "#".join(parts)


def version_of(name: str) -> int | None:
    kind, _, rest = name.partition("#")
    return None if kind in (HEAD, HOLDER) else int(rest.partition("#")[0])


def folder(key: str, version: int) -> str:
    return f"conversations/{key}/v{version}/"


def texts(key: str, version: int) -> str:
    return f"{folder(key, version)}text-"


def text(key: str, version: int, digest: str) -> str:
    return f"{texts(key, version)}{digest}.json"


def answer(key: str, version: int, turn: int) -> str:
    """Without its ending, as its parts lie beside it."""
    return f"{folder(key, version)}turns/{turn:06}"


def result(key: str, version: int) -> str:
    return f"results/{key}/v{version}.json"
