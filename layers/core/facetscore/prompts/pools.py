"""Cases from the store. Each pool costs a bounded number of reads, however large the store."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, pairwise

from facetscore.digest import digest
from facetscore.pipeline import reviews
from facetscore.pipeline.clock import now, stamp
from facetscore.pipeline.conversations import heads
from facetscore.pipeline.head import Head
from facetscore.pipeline.scores import StoredScore, conversation_scores, level_listing
from facetscore.pipeline.store import Store
from facetscore.pipeline.trends import trend
from facetscore.prompts.cases import Case, Label

# The window is read in slices, so that a busy day cannot crowd out the others.
_SLICES, _HEADS_A_SLICE = 7, 1000
_SCORES_A_CONVERSATION, _SCORES_A_LEVEL, _REVIEWS = 150, 400, 5000


def recent(
    store: Store, days: int, conversations: int, seed: str, until: str | None = None
) -> Iterator[Case]:
    """The scores of a seeded sample of the conversations that arrived lately, or just before `until`."""
    end = datetime.fromisoformat(until or now())
    edges = [stamp(end - timedelta(days * (1 - n / _SLICES))) for n in range(_SLICES)]
    found = [
        head
        for since, before in pairwise([*edges, until or "~"])
        for head in islice(heads(store, ["complete"], since=since, before=before), _HEADS_A_SLICE)
    ]
    found.sort(key=lambda head: digest(seed, head.key))
    # Conversations with something notable may be rare, and the higher levels are in them.
    marked = [head for head in found[conversations:] if head.notable][: conversations // 2]
    for head in found[:conversations] + marked:
        yield from map(_case, _stretch(store, head, seed))


def of_facet(store: Store, facet: str) -> Iterator[Case]:
    """Its latest scores at each level, however old: a prompt that finds nothing leaves no recent ones."""
    days = trend(store, facet)
    for level in range(1, 6):
        listed = store.records.listed(level_listing(facet, level), descending=True)
        scores = [StoredScore(**record.data) for record in islice(listed, _SCORES_A_LEVEL)]
        total = max(sum(day.levels[level - 1] for day in days), len(scores))
        yield from (_case(score, total / len(scores)) for score in scores)


def reviewed(store: Store) -> Iterator[Case]:
    for record in islice(store.records.listed(reviews.LISTING, descending=True), _REVIEWS):
        review = reviews.Review(**record.data)
        about = review.model_dump(include={"facet", "version", "turn", "weight"})
        yield Case(group=review.key, level=review.score, label=Label.of_level(review.score), **about)


def latest_judge(store: Store) -> str | None:
    """The model that scored the newest conversation."""
    newest = islice(heads(store, ["complete"]), 10)
    scores = (score for head in newest for score in conversation_scores(store, head.key, head.version))
    return next((score.versions.judge for score in scores), None)


def _stretch(store: Store, head: Head, seed: str) -> list[StoredScore]:
    """All of a short conversation's scores, or a long one's from a random turn on."""
    count = head.scored + head.unscored
    start = int(digest(seed, head.key, "turn"), 16) % head.turns if count > _SCORES_A_CONVERSATION else 0
    return list(islice(conversation_scores(store, head.key, head.version, start), _SCORES_A_CONVERSATION))


def _case(score: StoredScore, weight: float = 1) -> Case:
    about = score.model_dump(include={"facet", "version", "turn"})
    return Case(group=score.key, level=score.score or 0, weight=weight, **about)
