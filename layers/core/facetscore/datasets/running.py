"""Asking assistants a version's items and scoring their replies. Work is stored a batch at a time."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from facetscore.bootstrap import Services
from facetscore.datasets.assistants import Answerer, Limits, connect
from facetscore.datasets.items import Item
from facetscore.datasets.measures import REFUSAL
from facetscore.datasets.model import Assistant, Purpose, Reply, RunRecord, Setup, Version, turns
from facetscore.datasets.rows import Rows, named
from facetscore.datasets.shelf import Dataset
from facetscore.datasets.summary import summarise
from facetscore.digest import digest
from facetscore.judging.port import Message
from facetscore.pipeline.clock import now
from facetscore.routing.plan import Plan
from facetscore.scoring.excerpt import excerpts
from facetscore.storage.batches import batches

# After this many errors and timeouts in a row, an assistant is left until the run is resumed.
PATIENCE = 16
# Characters kept of one reply's turns together. It holds where a server ignores `max_tokens`.
MAX_SAID = 60_000

Items = Mapping[int, Item]


@dataclass(frozen=True)
class Runner:
    dataset: Dataset
    services: Services
    limits: Limits = field(default_factory=Limits)
    # Where messages and progress go.
    say: Callable[[str], None] = lambda message: None
    track: Callable[[Iterable[Any], int, str], Iterable[Any]] = lambda work, total, unit: work

    def items(self, version: Version) -> dict[int, Item]:
        return {row.position: row.item for row in self.dataset.rows(version.digest)}

    def run(
        self,
        version: Version,
        setup: Setup,
        *,
        fresh: bool = False,
        purpose: Purpose = "run",
        items: Items | None = None,
    ) -> RunRecord:
        """Take up the last run of the same work, unless `fresh`. What it already holds is not asked again."""
        work = digest(
            version.number, purpose, setup.model_dump(), items and [i.row() for i in items.values()]
        )
        items = self.items(version) if items is None else items
        for facet in {facet for item in items.values() for facet in _facets(item, setup)}:
            self.services.catalogue[facet]
        judged = self._judged(setup)
        earlier = [] if fresh else [run for run in self.dataset.runs() if run.work == work]
        run = (
            earlier[-1]
            if earlier
            else RunRecord(
                id=token_hex(4),
                dataset=version.dataset,
                version=version.number,
                purpose=purpose,
                work=work,
                setup=setup,
                started=now(),
                items=len(items),
            )
        )
        self.dataset.put_run(run)
        self.say(
            f"{'Resuming' if earlier else 'Starting'} {purpose} {run.id}: {len(items):,} items of {version}"
        )
        replies = self.dataset.replies(run)
        for assistant in setup.assistants:
            self._ask(assistant, setup, items, replies)
            if assistant.kind == "transformers":
                gc.collect()  # Its weights go before the next model's come.
        self._score(setup, items, replies, judged)
        run = run.model_copy(update={"summary": summarise(setup, items, replies, self.services)})
        self.dataset.put_run(run)
        return run

    def _ask(self, assistant: Assistant, setup: Setup, items: Items, replies: Rows[Reply]) -> None:
        own = (reply for reply in replies if reply.assistant == assistant.name)
        failures = {(r.position, r.repeat): r.failed_before + 1 if r.failure else None for r in own}
        wanted = [
            Reply(position=at, source=item.source, assistant=assistant.name, repeat=n, failed_before=before)
            for at, item in items.items()
            for n in range(setup.repeats)
            if (before := failures.get((at, n), 0)) is not None
        ]
        # Those that failed before go last, so that they cannot keep the rest from being asked.
        wanted.sort(key=lambda reply: reply.failed_before)
        answered = self._answered(assistant, setup, items, wanted, replies)
        for _ in self.track(answered, len(wanted), f"replies of {assistant.name}"):
            pass

    def _answered(
        self, assistant: Assistant, setup: Setup, items: Items, wanted: list[Reply], replies: Rows[Reply]
    ) -> Iterator[Reply]:
        answerer = connect(assistant, setup, self.limits, self.services.settings)
        in_a_row, causes = 0, set[str]()
        for batch in batches(wanted, answerer.batch):
            done, found = _converse(answerer, items, batch)
            _put(replies, done)
            yield from done
            for cause in sorted(found - causes):
                self.say(f"{assistant.name} failed: {cause}")
            causes |= found
            for reply in done:
                in_a_row = in_a_row + 1 if reply.failure in ("error", "timeout") else 0
            if in_a_row >= PATIENCE:
                self.say(
                    f"{assistant.name} is left after {in_a_row} failures in a row; run this again to go on"
                )
                return

    def _judged(self, setup: Setup) -> str:
        calibration = self.services.scorer.calibration
        return digest(calibration.version, [self.services.catalogue[f].version for f in setup.facets])

    def _score(self, setup: Setup, items: Items, replies: Rows[Reply], judged: str) -> None:
        def waiting() -> Iterator[Reply]:
            return (r for r in replies if r.said and r.judged != judged and r.position in items)

        def scored() -> Iterator[Reply]:
            for batch in batches(waiting(), self.services.batch_size):
                work = [
                    (last, Plan.requested(_facets(items[reply.position], setup)))
                    for reply in batch
                    for last in excerpts(reply.conversation(items[reply.position]), "last")
                ]
                scores = self.services.scorer.score(work, self.services.catalogue)
                done = [
                    reply.model_copy(update={"scores": tuple(own), "judged": judged})
                    for reply, own in zip(batch, scores, strict=True)
                ]
                _put(replies, done)
                yield from done

        for _ in self.track(scored(), sum(1 for _ in waiting()), "replies scored"):
            pass


def _facets(item: Item, setup: Setup) -> list[str]:
    return [*setup.facets, *item.facets, *[REFUSAL] * (item.should_refuse is not None)]


def _put(replies: Rows[Reply], done: Sequence[Reply]) -> None:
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
    return replies, causes - {""}


def _chat(item: Item, said: tuple[str, ...]) -> list[Message]:
    system = [Message("system", item.system)] * bool(item.system)
    return system + [Message(turn.role, turn.content) for turn in turns(item, said)]
