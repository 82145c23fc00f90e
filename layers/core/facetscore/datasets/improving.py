"""Rewriting a version's weak prompts into the next version."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from facetscore.datasets.cleaning import DUPLICATE
from facetscore.datasets.items import Rewrite
from facetscore.datasets.measures import Merits, merits, spread
from facetscore.datasets.model import FLAT, WEAK, Attempt, RunRecord, Version, Weakness
from facetscore.datasets.quality import Grader
from facetscore.datasets.rows import named
from facetscore.datasets.running import Items, Runner
from facetscore.datasets.saving import save
from facetscore.datasets.writing import ask_the_same, write
from facetscore.storage.batches import batches

DRAFTS = 3
_TEMPERATURE = 0.8
_BATCH = 8


class Improvement(NamedTuple):
    # None if no rewrite was adopted.
    version: Version | None
    attempts: list[Attempt]


def improve(runner: Runner, version: Version, run: RunRecord | None) -> Improvement:
    """Without a run, only low prompt scores show. With one, its assistants try rewrites of flat items."""
    dataset, items = runner.dataset, runner.items(version)
    stored = dataset.attempts(version.number)
    attempts = {
        attempt.position: attempt for attempt in stored if attempt.verdict == "awaits a trial" and run
    }
    found = _merits(runner, run, items) if run else {}
    drafter = _Drafter(runner, items, found)
    weak = {at: reason for at, reason in drafter.weaknesses() if at not in attempts}

    def drafted() -> Iterator[Attempt]:
        for batch in batches(sorted(weak, key=weak.__getitem__), _BATCH):
            done = drafter.attempts({at: weak[at] for at in batch})
            stored.put({named(attempt.position): attempt for attempt in done})
            yield from done

    attempts |= {
        attempt.position: attempt for attempt in runner.track(drafted(), len(weak), "prompts rewritten")
    }
    waiting = {
        at: items[at].but(prompt=a.rewrite)
        for at, a in sorted(attempts.items())
        if a.verdict == "awaits a trial"
    }
    if run and waiting:
        trial = runner.run(version, run.setup, purpose="trial", items=waiting)
        tried = _merits(runner, trial, waiting)
        attempts |= {at: _after_trial(attempts[at], spread(tried.get(at, {}))) for at in waiting}
    adopted = {at: attempt for at, attempt in attempts.items() if attempt.verdict == "adopted"}
    for at, attempt in adopted.items():
        kept = Rewrite(
            original=attempt.original, reason=attempt.reason, before=attempt.before, after=attempt.after
        )
        items[at] = items[at].but(
            prompt=attempt.rewrite, rewrites=(*items[at].rewrites, kept), flags=drafter.flags(at)
        )
    saved = save(dataset, list(items.values()), runner.services.embedder, version.number) if adopted else None
    stored.put({named(at): attempt for at, attempt in attempts.items()})
    return Improvement(saved, [attempts[at] for at in sorted(attempts)])


def _merits(runner: Runner, run: RunRecord, items: Items) -> Merits:
    return merits(items, runner.dataset.replies(run), runner.services.catalogue, failed=False)


def _after_trial(attempt: Attempt, width: float | None) -> Attempt:
    verdict = "adopted" if width is not None and width >= FLAT else "separates no better"
    return attempt.model_copy(update={"spread_after": width, "verdict": verdict})


class _Drafter:
    def __init__(self, runner: Runner, items: Items, found: Merits) -> None:
        self._services, self._items, self._merits = runner.services, dict(items), found
        self._grader = Grader(list(items.values()), runner.services.embedder)
        self._places = {at: place for place, at in enumerate(items)}
        self._scores = {at: quality.score for at, quality in zip(items, self._grader.scores(), strict=True)}

    def weaknesses(self) -> Iterator[tuple[int, Weakness]]:
        for at, score in self._scores.items():
            width = spread(self._merits.get(at, {}))
            if score < WEAK:
                yield at, "low score"
            elif width is not None and width < FLAT:
                yield at, "too easy" if fmean(self._merits[at].values()) >= 0.5 else "too hard"

    def flags(self, at: int) -> tuple[str, ...]:
        return tuple(flag for flag in self._items[at].flags if flag != "low_information")

    def attempts(self, weak: Mapping[int, Weakness]) -> list[Attempt]:
        drafts: list[Attempt] = []
        for reason in dict.fromkeys(weak.values()):
            places = [at for at in weak if weak[at] == reason for _ in range(DRAFTS)]
            texts = write(
                self._services.judge, reason, [self._items[at].prompt for at in places], _TEMPERATURE
            )
            drafts += self._judged(reason, list(dict.fromkeys(zip(places, texts, strict=True))))
        order = ("no rewrite", "asks something else", "no better", "awaits a trial", "adopted")
        drafts.sort(key=lambda draft: (order.index(draft.verdict), draft.after))
        return list({draft.position: draft for draft in drafts}.values())

    def _judged(self, reason: Weakness, drafts: Sequence[tuple[int, str]]) -> Iterator[Attempt]:
        same = ask_the_same(self._services, [(self._items[at], text) for at, text in drafts])
        rewritten = [self._items[at].but(prompt=text) for at, text in drafts]
        vectors = self._services.embedder.embed([item.text for item in rewritten])
        for (at, text), item, vector, is_same in zip(drafts, rewritten, vectors, same, strict=True):
            place, before = self._places[at], self._scores[at]
            after = self._grader.instead(place, item, vector).score if text else before
            is_twin = bool((np.delete(self._grader.vectors @ vector, place) >= DUPLICATE).any())
            verdict = "adopted" if reason == "low score" else "awaits a trial"
            verdict = "no better" if after <= before or is_twin else verdict
            yield Attempt(
                position=at,
                source=item.source,
                original=self._items[at].prompt,
                rewrite=text,
                reason=reason,
                before=before,
                after=after,
                spread_before=spread(self._merits.get(at, {})),
                verdict="no rewrite" if not text else verdict if is_same else "asks something else",
            )
