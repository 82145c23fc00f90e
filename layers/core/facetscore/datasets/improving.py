"""Rewriting a version's weak prompts into the next version."""

from collections.abc import Iterator
from typing import NamedTuple

from facetscore.datasets.cleaning import flagged
from facetscore.datasets.drafting import Drafter
from facetscore.datasets.items import Item, Items, Rewrite
from facetscore.datasets.measures import Merits, merits, spread
from facetscore.datasets.model import FLAT, Attempt, RunRecord, Version
from facetscore.datasets.rows import Rows, named
from facetscore.datasets.running import Runner
from facetscore.datasets.saving import save
from facetscore.storage.batches import batches

_BATCH = 8


class Improvement(NamedTuple):
    # None if no rewrite was adopted.
    version: Version | None
    attempts: list[Attempt]


def improve(runner: Runner, version: Version, run: RunRecord | None) -> Improvement:
    """Without a run, only low prompt scores show. With one, its assistants try rewrites of flat items."""
    dataset, items = runner.dataset, runner.items(version)
    stored = dataset.attempts(version.number)
    attempts = _attempts(runner, items, stored, _merits(runner, run, items) if run else {})
    waiting = {at: _rewritten(items[at], a) for at, a in attempts.items() if a.verdict == "awaits a trial"}
    if run and waiting:
        tried = _merits(runner, runner.run(version, run.setup, purpose="trial", items=waiting), waiting)
        attempts |= {at: _after_trial(attempts[at], spread(tried.get(at, {}))) for at in waiting}
    adopted = {at: _rewritten(items[at], a) for at, a in attempts.items() if a.verdict == "adopted"}
    improved = list((items | adopted).values())
    saved = save(dataset, improved, runner.services.embedder, version.number) if adopted else None
    stored.put({named(at): attempt for at, attempt in attempts.items()})
    return Improvement(saved, list(attempts.values()))


def _attempts(runner: Runner, items: Items, stored: Rows[Attempt], found: Merits) -> dict[int, Attempt]:
    """One for each weak item. Those of an improvement that was cut short are not written again."""
    attempts = {attempt.position: attempt for attempt in stored if attempt.position in items}
    if not found or all(attempt.verdict != "awaits a trial" for attempt in attempts.values()):
        attempts = {}
    drafter = Drafter(runner.services, items, found)
    weak = {at: reason for at, reason in drafter.weaknesses() if at not in attempts}

    def drafted() -> Iterator[Attempt]:
        for batch in batches(sorted(weak, key=weak.__getitem__), _BATCH):
            done = drafter.attempts({at: weak[at] for at in batch})
            stored.put({named(attempt.position): attempt for attempt in done})
            yield from done

    attempts |= {
        attempt.position: attempt for attempt in runner.track(drafted(), len(weak), "prompts rewritten")
    }
    return dict(sorted(attempts.items()))


def _rewritten(item: Item, attempt: Attempt) -> Item:
    kept = Rewrite(
        original=attempt.original, reason=attempt.reason, before=attempt.before, after=attempt.after
    )
    return flagged(item.but(prompt=attempt.rewrite, rewrites=(*item.rewrites, kept)))


def _merits(runner: Runner, run: RunRecord, items: Items) -> Merits:
    return merits(items, runner.dataset.replies(run), runner.services.catalogue, failed=False)


def _after_trial(attempt: Attempt, width: float | None) -> Attempt:
    verdict = "adopted" if width is not None and width >= FLAT else "separates no better"
    return attempt.model_copy(update={"spread_after": width, "verdict": verdict})
