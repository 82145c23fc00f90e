"""A prefix tree of tokens. A node's number is its slot in the key-value store."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

ROOT = -1


class TokenTree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.positions: list[int] = []
        self._children: dict[tuple[int, int], int] = {}
        # The tokens and nodes of the last search, which the next one mostly repeats.
        self._found: list[int] = []
        self._trail = [ROOT]

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Iterable[int], node: int = ROOT) -> int:
        """Extend the path that ends at `node`, sharing the nodes that exist. Returns its new end."""
        for token in tokens:
            child = self._children.setdefault((node, token), len(self.tokens))
            if child == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(node)
                self.positions.append(0 if node == ROOT else self.positions[node] + 1)
            node = child
        return node

    def find(self, tokens: list[int]) -> tuple[int, int]:
        """The end of the longest known beginning of these tokens, and its length."""
        last, trail = self._found, self._trail
        shared = bisect_left(range(len(last)), True, key=lambda at: tokens[: at + 1] != last[: at + 1])
        del trail[shared + 1 :]
        for token in tokens[shared:]:
            if (child := self._children.get((trail[-1], token))) is None:
                break
            trail.append(child)
        self._found = tokens[: len(trail) - 1]
        return trail[-1], len(self._found)

    def ancestry(self, nodes: Iterable[int]) -> list[int]:
        """These nodes and all above them, parents first."""
        seen = {ROOT}
        for node in nodes:
            while node not in seen:
                seen.add(node)
                node = self.parents[node]
        return sorted(seen)[1:]

    def visibility(self, start: int, stop: int) -> tuple[list[int], NDArray[np.bool_]]:
        """The nodes that those from start to stop attend to, and the mask of which sees which."""
        columns = self.ancestry(range(start, stop))
        column_of = {node: column for column, node in enumerate(columns)}
        mask = np.zeros((stop - start, len(columns)), dtype=np.bool_)
        for row, node in enumerate(range(start, stop)):
            parent = self.parents[node]
            if parent >= start:
                mask[row] = mask[parent - start]
            else:
                mask[row, [column_of[above] for above in self.ancestry([parent])]] = True
            mask[row, column_of[node]] = True
        return columns, mask

    def pruned(self, keep: Sequence[int]) -> "TokenTree":
        """A tree of an ancestry alone, in which `keep[n]` is node n."""
        tree, moved = TokenTree(), {ROOT: ROOT}
        for node in keep:
            moved[node] = tree.add([self.tokens[node]], moved[self.parents[node]])
        return tree
