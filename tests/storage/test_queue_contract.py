import boto3
from hypothesis import given, settings
from hypothesis import strategies as st

from facetscore.storage.batches import batches
from facetscore.storage.memory_queue import MemoryQueue


def take_all(queue):
    if isinstance(queue, MemoryQueue):
        return list(iter(queue.take, None))
    sqs = boto3.client("sqs")
    url = sqs.get_queue_url(QueueName="facetscore-route")["QueueUrl"]
    pages = iter(lambda: sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages"), None)
    return [message["Body"] for page in pages for message in page]


def test_any_number_and_weight_of_messages_arrive(store):
    queue = store.queues["route"]
    bodies = [*map(str, range(23)), *(letter * 200_000 for letter in "éèê")]
    queue.send([], "group")
    queue.send(bodies, "group")
    assert queue.depth() == len(bodies)
    assert sorted(take_all(queue)) == sorted(bodies)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 30)), st.integers(1, 5))
def test_batches_keep_everything_within_both_limits(sizes, count):
    made = list(batches(sizes, count, limit=20, size=int))
    assert [size for batch in made for size in batch] == sizes
    assert all(len(batch) == 1 or (1 < len(batch) <= count and sum(batch) <= 20) for batch in made)
