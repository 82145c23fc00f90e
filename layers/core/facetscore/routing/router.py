"""Fills a turn's budget from three sources: pins, similarity and gates."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from facetscore.catalogue.builtin import shipped
from facetscore.conversations.model import Role, Turn
from facetscore.embedding import Embedder, Vectors
from facetscore.routing.index import Index
from facetscore.routing.plan import Gate, Pick, Plan, RoutedBy

Rows = NDArray[np.intp]

FLOOR = 0.2
SIMILAR_SHARE = 0.25
CORE_BONUS = 0.2


class Router:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self.index = index
        self.embedder = embedder

    def plan(self, turn: Turn, *, top_k: int | Literal["all"] = 40, pins: bool = True) -> Plan:
        index = self.index
        spoken = self._spoken_by(turn.role)
        pinned = spoken & (index.priorities == "pinned") & pins
        free = spoken & ~pinned
        picks = self._picks(np.flatnonzero(pinned), "pinned")
        if top_k == 0:
            return Plan(picks=picks)
        if top_k == "all" or free.sum() <= top_k:
            return Plan(picks=picks + self._picks(np.flatnonzero(free), "similar"))

        similarity = self._similarity(turn.content)
        similar = _best(similarity, free & (similarity >= FLOOR), int(np.ceil(top_k * SIMILAR_SHARE)))
        free[similar] = False
        room = top_k - len(similar)
        promise = similarity + CORE_BONUS * (index.priorities != "").astype(np.float32)
        gates = [
            Gate(
                id=gate["id"],
                question=gate["question"],
                threshold=float(gate["threshold"]),
                candidates=tuple(index.ids[row] for row in rows),
            )
            for gate in shipped("routing/gates.csv")
            if gate["speaker"] in (turn.role, "both")
            and len(rows := _best(promise, free & (index.gates == gate["id"]), room))
        ]
        return Plan(picks=picks + self._picks(similar, "similar"), gates=tuple(gates), room=room)

    def nearest(self, text: str, top_k: int, role: Role | None = None) -> list[tuple[str, float]]:
        """The facets most like this text, best first, with their similarities."""
        similarity = self._similarity(text)
        rows = _best(similarity, self._spoken_by(role), top_k)
        return [(self.index.ids[row], float(similarity[row])) for row in rows]

    def _similarity(self, text: str) -> Vectors:
        similarity: Vectors = self.index.vectors @ self.embedder.embed([text])[0]
        return similarity

    def _spoken_by(self, role: Role | None) -> NDArray[np.bool_]:
        return np.isin(self.index.speakers, ["both", role] if role else ["both", "user", "assistant"])

    def _picks(self, rows: Rows, routed_by: RoutedBy) -> tuple[Pick, ...]:
        return tuple(Pick(facet=self.index.ids[row], routed_by=routed_by) for row in rows)


def _best(scores: Vectors, among: NDArray[np.bool_], count: int) -> Rows:
    rows = np.flatnonzero(among)
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    return rows[np.argsort(-scores[rows], kind="stable")]
