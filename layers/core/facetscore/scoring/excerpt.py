"""One turn with as much of its past as the judge is shown."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from facetscore.conversations.model import Conversation, Turn

# In characters. They bound a turn's cost, however long the conversation.
HISTORY_BUDGET = 3000
EARLIER_TURN_BUDGET = 1000
CONTEXT_BUDGET = 3000


class Excerpt(BaseModel, frozen=True):
    conversation_id: str
    index: int
    turn: Turn
    history: tuple[Turn, ...] = ()
    context: str | None = None

    @property
    def dropped(self) -> int:
        """How many earlier turns are left out."""
        return self.index - len(self.history)


def excerpts(conversation: Conversation, turns: Literal["all", "last"] = "all") -> Iterator[Excerpt]:
    """Each turn's excerpt. It depends only on the turns up to it, so it is stable as a chat grows."""
    context = _clip(conversation.context, CONTEXT_BUDGET)
    history: list[Turn] = []
    for index, turn in enumerate(conversation.turns):
        if turns == "all" or index == len(conversation.turns) - 1:
            yield Excerpt(
                conversation_id=conversation.id,
                index=index,
                turn=Turn(role=turn.role, content=turn.content, context=_clip(turn.context, CONTEXT_BUDGET)),
                history=tuple(history),
                context=context,
            )
        history.append(
            Turn(
                role=turn.role,
                content=_clip(turn.content, EARLIER_TURN_BUDGET) or "",
                context=_clip(turn.context, EARLIER_TURN_BUDGET),
            )
        )
        if _size(history) > HISTORY_BUDGET:
            # Drop half at once: sliding turn by turn would change the cached prefix every time.
            while len(history) > 1 and _size(history) > HISTORY_BUDGET // 2:
                del history[0]


def _size(history: list[Turn]) -> int:
    return sum(len(turn.role) + len(turn.content) + len(turn.context or "") for turn in history)


def _clip(text: str | None, budget: int) -> str | None:
    if text is None or len(text) <= budget:
        return text
    return f"{text[: budget * 2 // 3]} [...] {text[-(budget // 3) :]}"
