"""Chats in which an edit or a retry starts a branch."""

from collections.abc import Mapping
from typing import Any

from facetscore.errors import InputError


def branch(nodes: Mapping[str, Any], leaf: str, parent_key: str) -> list[Any]:
    """The nodes from the root to a leaf."""
    path = [nodes[leaf]]
    while (parent := path[-1].get(parent_key)) in nodes:
        if len(path) == len(nodes):
            raise InputError("the messages' parents form a loop")
        path.append(nodes[parent])
    return path[::-1]
