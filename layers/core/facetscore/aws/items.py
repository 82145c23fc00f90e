"""Records as DynamoDB items. A record's data are plain attributes, which any tool can read."""

import zlib
from typing import Any

from facetscore.errors import SetupError
from facetscore.storage.ports import FORMAT, Address, Record

Item = dict[str, Any]

# A listing is spread over this many partitions, each of which takes 1,000 writes a second.
SHARDS = 4
# DynamoDB refuses numbers nearer to zero than this.
_SMALLEST = 1e-128


def to_key(address: Address) -> Item:
    return {"pk": {"S": address[0]}, "sk": {"S": address[1]}}


def to_item(record: Record) -> Item:
    fields = {**record.data, "format": FORMAT, "revision": record.revision}
    if record.listing:
        shard = zlib.crc32("".join(record.address).encode()) % SHARDS
        fields |= {"listing": f"{record.listing}#{shard}", "position": record.order}
    return {name: _encode(value) for name, value in fields.items()} | to_key(record.address)


def to_record(item: Item) -> Record:
    data = {name: _decode(value) for name, value in item.items()}
    if data.pop("format") > FORMAT:
        raise SetupError("the table was written by a newer facetscore; upgrade this one")
    return Record(
        group=data.pop("pk"),
        name=data.pop("sk"),
        listing=data.pop("listing", "").rpartition("#")[0] or None,
        order=data.pop("position", None),
        revision=data.pop("revision", 0),
        data=data,
    )


# boto3's own converters know only Decimal, and going through it would walk every value twice more.
def _encode(value: Any) -> Item:
    match value:
        case None:
            return {"NULL": True}
        case bool():
            return {"BOOL": value}
        case str():
            return {"S": value}
        case int() | float():
            return {"N": repr(value) if abs(value) >= _SMALLEST else "0"}
        case dict():
            return {"M": {name: _encode(inner) for name, inner in value.items()}}
        case _:
            return {"L": [_encode(inner) for inner in value]}


def _decode(attribute: Item) -> Any:
    ((kind, value),) = attribute.items()
    match kind:
        case "NULL":
            return None
        case "N":
            return int(value) if value.lstrip("-").isdigit() else float(value)
        case "NS":
            return sorted(map(int, value))
        case "M":
            return {name: _decode(inner) for name, inner in value.items()}
        case "L":
            return [_decode(inner) for inner in value]
        case _:
            return value
