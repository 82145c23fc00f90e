"""The Python API."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from facetscore.bootstrap import Services
from facetscore.conversations.model import Conversation
from facetscore.conversations.reader import parse_conversation
from facetscore.reporting.exports import flat_row
from facetscore.run import Run
from facetscore.scoring.model import Score
from facetscore.settings import load_settings

Messages = Sequence[Mapping[str, Any]] | Mapping[str, Any] | Conversation

# A model takes seconds to load, so it stays for the next call with the same settings.
_services = lru_cache(maxsize=1)(Services)


def score(
    messages: Messages, *, only: Sequence[str] = (), turns: Literal["all", "last"] = "all", **settings: Any
) -> list[dict[str, Any]]:
    """Score one conversation. Gives a flat row a score, as `pandas.DataFrame` takes them."""
    return [flat_row(result) for result in score_many([messages], only=only, turns=turns, **settings)]


def score_many(
    conversations: Iterable[Messages],
    *,
    only: Sequence[str] = (),
    turns: Literal["all", "last"] = "all",
    **settings: Any,
) -> Iterator[Score]:
    """Score conversations in batches, giving typed scores as they are ready."""
    services = _services(load_settings(**settings))
    services.refresh()
    run = Run(services, only=(only,) if isinstance(only, str) else tuple(only), turns=turns)
    parsed = (_parse(item, number) for number, item in enumerate(conversations, 1))
    return (result for turn in run.score(parsed) for result in turn.scores)


def _parse(item: Messages, number: int) -> Conversation:
    conversation = (
        item if isinstance(item, Conversation) else parse_conversation(item, f"conversation {number}")
    )
    if conversation.id_scope == "position":
        return conversation.model_copy(update={"id": f"conversation-{number}"})
    return conversation
