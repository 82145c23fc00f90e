"""Asking assistants a version's items and scoring their replies. Work is stored a batch at a time."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from facetscore.bootstrap import Services
from facetscore.datasets.asking import ask, put, wanted
from facetscore.datasets.assistants import Limits, connect
from facetscore.datasets.items import Item, Items
from facetscore.datasets.measures import REFUSAL
from facetscore.datasets.model import Assistant, Purpose, Reply, RunRecord, Setup, Version
from facetscore.datasets.rows import Rows
from facetscore.datasets.shelf import Dataset
from facetscore.datasets.summary import summarise
from facetscore.digest import digest
from facetscore.pipeline.clock import now
from facetscore.routing.plan import Plan
from facetscore.scoring.excerpt import excerpts
from facetscore.storage.batches import batches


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
        # Before any assistant is asked, so that an unknown facet or a missing judge costs nothing.
        facets = {
            self.services.catalogue[name].version for item in items.values() for name in _facets(item, setup)
        }
        judged = digest(self.services.scorer.calibration.version, sorted(facets))
        run = self._open(version, setup, purpose, work, len(items), fresh)
        replies = self.dataset.replies(run)
        for assistant in setup.assistants:
            self._ask(assistant, setup, items, replies)
            if assistant.kind == "transformers":
                gc.collect()  # Its weights go before the next model's come.
        self._score(setup, items, replies, judged)
        run = run.model_copy(update={"summary": summarise(setup, items, replies, self.services)})
        self.dataset.put_run(run)
        return run

    def _open(
        self, version: Version, setup: Setup, purpose: Purpose, work: str, count: int, fresh: bool
    ) -> RunRecord:
        if earlier := [run for run in self.dataset.runs() if run.work == work and not fresh]:
            run = earlier[-1]
            hint = "; `dataset run --fresh` would ask anew" if run.summary and purpose == "run" else ""
            self.say(f"Resuming {purpose} {run.id} of {version}{hint}")
            return run
        run = RunRecord(
            id=token_hex(4),
            dataset=version.dataset,
            version=version.number,
            purpose=purpose,
            work=work,
            setup=setup,
            started=now(),
            items=count,
        )
        self.dataset.put_run(run)
        self.say(f"Starting {purpose} {run.id}: {count:,} items of {version}")
        return run

    def _ask(self, assistant: Assistant, setup: Setup, items: Items, replies: Rows[Reply]) -> None:
        if blanks := wanted(assistant.name, setup.repeats, items, replies):
            answerer = connect(assistant, setup, self.limits, self.services.settings)
            answers = ask(answerer, items, blanks, replies, self.say)
            deque(self.track(answers, len(blanks), f"replies of {assistant.name}"), 0)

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
                put(replies, done)
                yield from done

        deque(self.track(scored(), sum(1 for _ in waiting()), "replies scored"), 0)


def _facets(item: Item, setup: Setup) -> list[str]:
    return [*setup.facets, *item.facets, *[REFUSAL] * (item.should_refuse is not None)]
