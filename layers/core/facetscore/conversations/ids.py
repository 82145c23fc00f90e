"""Keeps the ids of one run apart."""

from facetscore.conversations.model import Conversation
from facetscore.conversations.spool import scratch


class Ids:
    def __init__(self) -> None:
        self._seen = scratch("CREATE TABLE seen (id TEXT PRIMARY KEY, uses INTEGER) WITHOUT ROWID")

    def is_copy(self, conversation: Conversation) -> bool:
        """Whether an overlapping export has given this very conversation already."""
        if conversation.id_scope != "global":
            return False
        turns = tuple((turn.role, turn.content) for turn in conversation.turns)
        return self._use(f" {hash((conversation.id, turns))}") > 1  # No id starts with a space.

    def admit(self, conversation: Conversation) -> Conversation:
        """The conversation, as `id~2` if its id is taken."""
        name = conversation.id
        while (uses := self._use(name)) > 1:
            name = f"{name}~{uses}"
        if name == conversation.id:
            return conversation
        return conversation.model_copy(update={"id": name, "id_scope": "position"})

    def _use(self, name: str) -> int:
        if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (name,)).rowcount:
            return 1
        self._seen.execute("UPDATE seen SET uses = uses + 1 WHERE id = ?", (name,))
        return int(self._seen.execute("SELECT uses FROM seen WHERE id = ?", (name,)).fetchone()[0])

    def close(self) -> None:
        self._seen.close()
