"""Score each turn of a conversation on the facets that matter to it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facetscore.api import score, score_many
    from facetscore.conversations.model import Conversation, Turn
    from facetscore.errors import FacetscoreError
    from facetscore.scoring.model import Score

__all__ = ["Conversation", "FacetscoreError", "Score", "Turn", "score", "score_many"]

_HOMES = {
    "Conversation": "conversations.model",
    "FacetscoreError": "errors",
    "Score": "scoring.model",
    "Turn": "conversations.model",
    "score": "api",
    "score_many": "api",
}


def __getattr__(name: str) -> object:
    """Exports load on first use, so that the CLI and the Lambda functions start quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'facetscore' has no attribute {name!r}")
    return getattr(import_module(f"facetscore.{_HOMES[name]}"), name)
