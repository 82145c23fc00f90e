"""Records in a DynamoDB table, with the listings in one sparse index."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from facetscore.aws.items import SHARDS, Item, to_item, to_key, to_record
from facetscore.aws.leftovers import until_done
from facetscore.storage.batches import batches
from facetscore.storage.ports import FORMAT, Address, Record

INDEX = "Listings"
_FIRST, _LAST = "\x01", "\U0010ffff"
_LISTING_PAGE = 100


class DynamoRecords:
    def __init__(self, client: Any, table: str) -> None:
        self._db = client
        self._table = table

    def get(self, group: str, name: str) -> Record | None:
        reply = self._db.get_item(TableName=self._table, Key=to_key((group, name)), ConsistentRead=True)
        return to_record(reply["Item"]) if "Item" in reply else None

    def get_all(self, addresses: Iterable[Address]) -> Iterator[Record]:
        found: dict[Address, Record] = {}

        def fetch(keys: list[Item]) -> list[Item]:
            reply = self._db.batch_get_item(
                RequestItems={self._table: {"Keys": keys, "ConsistentRead": True}}
            )
            found.update((r.address, r) for r in map(to_record, reply["Responses"].get(self._table, ())))
            return list(reply["UnprocessedKeys"].get(self._table, {}).get("Keys", ()))

        for batch in batches(addresses, 100):
            found.clear()
            until_done(fetch, list(map(to_key, set(batch))), "reading records")
            yield from (found[address] for address in batch if address in found)

    def query(self, group: str, prefix: str = "", *, after: str = "") -> Iterator[Record]:
        records = self._between("pk", group, "sk", max(prefix, after), prefix + _LAST, ConsistentRead=True)
        return (record for record in records if record.name != after)

    def listed(
        self, listing: str, *, after: str = "", before: str | None = None, descending: bool = False
    ) -> Iterator[Record]:
        options = {"IndexName": INDEX, "ScanIndexForward": not descending, "Limit": _LISTING_PAGE}
        shards = [
            self._between("listing", f"{listing}#{shard}", "position", after, before or _LAST, **options)
            for shard in range(SHARDS)
        ]
        merged = heapq.merge(*shards, key=lambda record: str(record.order), reverse=descending)
        return (record for record in merged if record.order not in (after, before))

    def save(self, record: Record) -> bool:
        condition: Item = {"ConditionExpression": "attribute_not_exists(pk)"}
        if record.revision:
            condition = {
                "ConditionExpression": "revision = :seen",
                "ExpressionAttributeValues": {":seen": {"N": str(record.revision)}},
            }
        item = to_item(replace(record, revision=record.revision + 1))
        try:
            self._db.put_item(TableName=self._table, Item=item, **condition)
        except self._db.exceptions.ConditionalCheckFailedException:
            return False
        return True

    def put_all(self, records: Iterable[Record]) -> None:
        for batch in batches(records, 25):
            distinct = {record.address: record for record in batch}.values()
            self._write([{"PutRequest": {"Item": to_item(record)}} for record in distinct])

    def delete_all(self, addresses: Iterable[Address]) -> None:
        for batch in batches(addresses, 25):
            self._write([{"DeleteRequest": {"Key": to_key(address)}} for address in set(batch)])

    def mark(self, group: str, name: str, member: int) -> set[int]:
        reply = self._db.update_item(
            TableName=self._table,
            Key=to_key((group, name)),
            UpdateExpression="ADD members :member SET #format = :format",
            ExpressionAttributeNames={"#format": "format"},
            ExpressionAttributeValues={":member": {"NS": [str(member)]}, ":format": {"N": str(FORMAT)}},
            ReturnValues="ALL_NEW",
        )
        return set(to_record(reply["Attributes"]).data["members"])

    def _write(self, requests: list[Item]) -> None:
        def write(requests: list[Item]) -> list[Item]:
            reply = self._db.batch_write_item(RequestItems={self._table: requests})
            return list(reply["UnprocessedItems"].get(self._table, ()))

        until_done(write, requests, "writing records")

    def _between(
        self, key: str, value: str, sort: str, low: str, high: str, **options: Any
    ) -> Iterator[Record]:
        if low > high:
            return
        pages = self._db.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression="#key = :value AND #sort BETWEEN :low AND :high",
            ExpressionAttributeNames={"#key": key, "#sort": sort},
            ExpressionAttributeValues={
                ":value": {"S": value},
                ":low": {"S": low or _FIRST},
                ":high": {"S": high},
            },
            **options,
        )
        for page in pages:
            yield from map(to_record, page["Items"])
