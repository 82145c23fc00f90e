"""Getting one assistant's replies."""

from collections.abc import Callable, Iterator, Sequence

from facetscore.datasets.assistants import Answerer
from facetscore.datasets.items import Item, Items
from facetscore.datasets.model import Reply, turns
from facetscore.datasets.rows import Rows, named
from facetscore.judging.port import Message
from facetscore.storage.batches import batches

# After this many errors and timeouts in a row, an assistant is left until the run is resumed.
PATIENCE = 16
# Characters kept of one reply's turns together. It holds where a server ignores `max_tokens`.
MAX_SAID = 60_000

_PASSING = ("error", "timeout")


def wanted(name: str, repeats: int, items: Items, replies: Rows[Reply]) -> list[Reply]:
    """Blank replies: those never asked for, then those whose failure may have passed."""
    asked, again = set(), []
    for reply in replies:
        if reply.assistant == name and reply.position in items:
            asked.add((reply.position, reply.repeat))
            if reply.failure in _PASSING:
                cleared = {"failure": None, "failed_first": reply.failed_first or reply.failure, "seconds": 0}
                again.append(reply.model_copy(update=cleared))
    new = [
        Reply(position=at, source=item.source, assistant=name, repeat=repeat)
        for at, item in items.items()
        for repeat in range(repeats)
        if (at, repeat) not in asked
    ]
    return new + again


def ask(
    answerer: Answerer,
    items: Items,
    blanks: Sequence[Reply],
    replies: Rows[Reply],
    say: Callable[[str], None],
) -> Iterator[Reply]:
    """Fill in the blanks, storing each batch. Each cause of failure is said once."""
    in_a_row, causes = 0, {""}
    for batch in batches(blanks, answerer.batch):
        name, (done, found) = batch[0].assistant, _converse(answerer, items, batch)
        put(replies, done)
        yield from done
        for cause in sorted(found - causes):
            say(f"{name} failed: {cause}")
        causes |= found
        for reply in done:
            in_a_row = in_a_row + 1 if reply.failure in _PASSING else 0
        if in_a_row >= PATIENCE:
            say(f"{name} is left after {in_a_row} failures in a row; run this again to go on")
            return


def put(replies: Rows[Reply], done: Sequence[Reply]) -> None:
    replies.put({named(reply.position, reply.assistant, reply.repeat): reply for reply in done})


def _converse(answerer: Answerer, items: Items, batch: Sequence[Reply]) -> tuple[list[Reply], set[str]]:
    """Each reply through all of its item's follow-ups, and the causes of any failures."""
    replies, causes = list(batch), set()
    while live := [
        at
        for at, r in enumerate(replies)
        if not r.failure and len(r.said) <= len(items[r.position].follow_ups)
    ]:
        chats = [_chat(items[replies[at].position], replies[at].said) for at in live]
        for at, answer in zip(live, answerer.answer(chats), strict=True):
            reply = replies[at]
            room = MAX_SAID // (1 + len(items[reply.position].follow_ups))
            said = () if answer.failure else (*reply.said, answer.text[:room])
            seconds = round(reply.seconds + answer.seconds, 4)
            replies[at] = reply.model_copy(
                update={"said": said, "failure": answer.failure, "seconds": seconds}
            )
            causes.add(answer.cause)
    return replies, causes


def _chat(item: Item, said: tuple[str, ...]) -> list[Message]:
    system = [Message("system", item.system)] * bool(item.system)
    return system + [Message(turn.role, turn.content) for turn in turns(item, said)]
