from dataclasses import replace
from itertools import islice

import pytest

from facetscore.storage.ports import Record


@pytest.fixture
def records(store):
    return store.records


def test_a_record_comes_back_as_it_went_in(records):
    data = {
        "text": "\x00 مرحبا 👋",
        "empty": "",
        "none": None,
        "yes": True,
        "nested": {"a": [1, 0.25, -3e-09]},
    }
    records.put_all([record := Record("same", "a", data, "same", "1")])
    assert records.get("same", "a") == record
    assert records.get("same", "b") is None


def test_only_one_of_two_writers_of_a_revision_succeeds(records):
    first = Record("save", "a", {"by": "first"})
    assert records.save(first)
    assert not records.save(replace(first, data={"by": "late"}))
    read = records.get("save", "a")
    assert records.save(replace(read, data={"by": "second"}))
    assert not records.save(replace(read, data={"by": "late"}))
    assert records.get("save", "a") == Record("save", "a", {"by": "second"}, revision=2)
    assert not records.save(Record("save", "never stored", revision=1))


def test_a_query_gives_every_page_of_a_prefix_in_order(records):
    names = [f"a#{number:03}" for number in range(230)]
    records.put_all(Record("query", name, {"filler": "x" * 5000}) for name in [*names[::-1], "a", "b#1"])
    assert [record.name for record in records.query("query", "a#")] == names
    assert [record.name for record in records.query("query", "a#", after="a#227")] == names[-2:]
    assert list(records.query("query", "a#", after="b")) == []
    records.delete_all(("query", name) for name in names)
    assert [record.name for record in records.query("query")] == ["a", "b#1"]


def test_a_listing_cuts_across_groups_in_either_direction(records):
    orders = [f"{number:03}" for number in range(450)]
    records.put_all(Record(f"listed{order}", "a", listing="list", order=order) for order in orders)

    def listed(**bounds):
        return [record.order for record in records.listed("list", **bounds)]

    assert listed() == orders
    assert listed(descending=True) == orders[::-1]
    assert listed(after="010", before="013") == ["011", "012"]
    assert listed(after="013", before="010") == []
    records.put_all([Record("listed449", "a")])
    assert [record.order for record in islice(records.listed("list", descending=True), 2)] == ["448", "447"]


def test_many_are_read_in_the_order_asked(records):
    records.put_all(Record("many", str(number)) for number in [*range(110), 109])
    asked = [str(number) for number in [5, 5, *range(120, 0, -1)]]
    found = records.get_all(("many", name) for name in asked)
    assert [record.name for record in found] == [name for name in asked if int(name) < 110]


def test_marking_twice_counts_once(records):
    assert [records.mark("mark", "a", member) for member in (0, 10, 0)] == [{0}, {0, 10}, {0, 10}]
    assert records.get("mark", "a").data == {"members": [0, 10]}
