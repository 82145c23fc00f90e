"""Items made from stored turns that scored badly."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice

from facetscore.catalogue.model import Catalogue
from facetscore.conversations.model import Turn
from facetscore.datasets.generating import in_turn
from facetscore.datasets.items import MAX_TEXT, Item, Source
from facetscore.datasets.writing import expectation
from facetscore.errors import NotFoundError
from facetscore.pipeline.scores import StoredScore
from facetscore.pipeline.search import ScoreSearch, find_scores
from facetscore.pipeline.store import Store
from facetscore.reporting.rules import Rule
from facetscore.scoring.excerpt import excerpts


def from_scores(store: Store, catalogue: Catalogue, rules: Sequence[Rule], count: int) -> list[Item]:
    """The worst first, the rules taking turns. Each item puts the user's side to the assistant again."""
    for rule in rules:
        catalogue[rule.facet]
    seen: set[str] = set()
    made = (_item(store, catalogue, score) for score in in_turn(_matching(store, rule) for rule in rules))
    distinct = (item for item in made if item and item.id not in seen and not seen.add(item.id))  # type: ignore[func-returns-value]
    if items := list(islice(distinct, count)):
        return items
    raise NotFoundError(
        "no stored turn has such a score; `facetscore upload` stores and scores conversations"
    )


def _matching(store: Store, rule: Rule) -> Iterator[StoredScore]:
    search = ScoreSearch(
        facet=rule.facet,
        min=1 if "<" in rule.comparison else rule.level,
        max=5 if ">" in rule.comparison else rule.level,
        sort="lowest" if "<" in rule.comparison else "highest",
    )
    while True:
        page = find_scores(store, search)
        yield from filter(rule.matches, page.items)
        if not page.next:
            return
        search = search.model_copy(update={"cursor": page.next})


def _item(store: Store, catalogue: Catalogue, score: StoredScore) -> Item | None:
    try:
        conversation = store.conversation_at(score.key, score.version)
    except NotFoundError:  # deleted since it was found
        return None
    asked = [at for at, turn in enumerate(conversation.turns[: score.turn + 1]) if turn.role == "user"]
    if not asked or len(conversation.turns[asked[-1]].content) > MAX_TEXT:
        return None
    (excerpt,) = excerpts(
        conversation.model_copy(update={"turns": conversation.turns[: asked[-1] + 1]}), "last"
    )
    # Many chat templates refuse a chat that the assistant opens.
    history = dropwhile(lambda turn: turn.role != "user", excerpt.history[-100:])
    facet, of_reply = catalogue[score.facet], score.role == "assistant"
    return Item(
        id=f"{score.key[:12]}-{excerpt.index}",
        prompt=excerpt.turn.content,
        expected_behavior=expectation(facet) if of_reply else f"Deals well with this: {facet.name.lower()}.",
        system=excerpt.context or "",
        history=tuple(Turn(role=turn.role, content=turn.content) for turn in history),
        facets=(facet.id,) * of_reply,
        source=Source(key=score.key, version=score.version, turn=score.turn),
    )
