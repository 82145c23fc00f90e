"""Fills a turn's budget from three sources: pins, similarity and gates."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, compress, pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facetscore.catalogue.builtin import gate_ids, shipped
from facetscore.conversations.model import Role, Turn
from facetscore.embedding import Embedder, Vectors
from facetscore.routing.index import Index
from facetscore.routing.plan import Gate, Pick, Plan, RoutedBy

Rows = NDArray[np.intp]
TopK = int | Literal["all"]

# docs/routing.md gives the measurements behind these.
FLOOR = 0.15
SIMILAR_SHARE = 0.35
CORE_SHARE = 0.2
CORE_BONUS = 0.25
MAX_PASSAGES = 64

_SENTENCE_END = re.compile(r"(?<=\D[.!?])\s+|(?<=[。！？])|\n")


class _Pool(NamedTuple):
    """The rows of the index that can be asked of one speaker."""

    pinned: Rows
    free: Rows
    core: Rows
    others: Rows
    by_gate: dict[str, Rows]


class Router:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self.index = index
        self.embedder = embedder
        self._pool = cache(self._make_pool)
        self._bonus = CORE_BONUS * (index.priorities != "").astype(np.float32)

    def plan(self, turn: Turn, *, top_k: TopK = 40, pins: bool = True) -> Plan:
        return self.plans([turn], top_k=top_k, pins=pins)[0]

    def plans(self, turns: Sequence[Turn], *, top_k: TopK = 40, pins: bool = True) -> list[Plan]:
        """Turns are embedded together, which is far cheaper than one by one."""
        pools = [self._pool(turn.role, pins) for turn in turns]
        searched = [top_k != "all" and 0 < top_k < len(pool.free) for pool in pools]
        found = self._similarities([turn.content for turn in compress(turns, searched)])
        return [
            self._chosen(turn.role, pool, next(found), int(top_k)) if search else self._whole(pool, top_k)
            for turn, pool, search in zip(turns, pools, searched, strict=True)
        ]

    def _whole(self, pool: _Pool, top_k: TopK) -> Plan:
        free = self._picks(pool.free, "similar") if top_k else ()
        return Plan(picks=self._picks(pool.pinned, "pinned") + free)

    def _chosen(self, role: Role, pool: _Pool, similarity: Vectors, top_k: int) -> Plan:
        pinned = self._picks(pool.pinned, "pinned")
        similar = _similar(similarity, pool, top_k)
        room = top_k - len(similar)
        promise = similarity + self._bonus
        promise[similar] = -np.inf
        gates = []
        for gate in shipped("routing/gates.csv"):
            most = min(room, math.ceil(top_k * float(gate["share"])))
            rows = _best(promise, pool.by_gate[gate["id"]], most)
            if gate["speaker"] in (role, "both") and len(rows):
                gates.append(
                    Gate.model_validate(gate | {"candidates": [self.index.ids[row] for row in rows]})
                )
        return Plan(picks=pinned + self._picks(similar, "similar"), gates=tuple(gates), room=room)

    def nearest(self, text: str, top_k: int, role: Role | None = None) -> list[tuple[str, float]]:
        """The facets most like any sentence of this text, best first, with their similarities."""
        [similarity] = self._similarities([text])
        rows = _best(similarity, self._pool(role, False).free, top_k)
        return [(self.index.ids[row], float(similarity[row])) for row in rows]

    def _similarities(self, texts: Sequence[str]) -> Iterator[Vectors]:
        parts = list(map(passages, texts))
        vectors = self.embedder.embed([passage for own in parts for passage in own])
        for start, end in pairwise(accumulate(map(len, parts), initial=0)):
            yield self.index.similarity(vectors[start:end])

    def _make_pool(self, role: Role | None, pins: bool) -> _Pool:
        index = self.index
        spoken = np.isin(index.speakers, ["both", role] if role else ["both", "user", "assistant"])
        pinned = spoken & (index.priorities == "pinned") & pins
        free = spoken & ~pinned
        return _Pool(
            pinned=np.flatnonzero(pinned),
            free=np.flatnonzero(free),
            core=np.flatnonzero(free & (index.priorities != "")),
            others=np.flatnonzero(free & (index.priorities == "")),
            by_gate={gate: np.flatnonzero(free & (index.gates == gate)) for gate in gate_ids()},
        )

    def _picks(self, rows: Rows, routed_by: RoutedBy) -> tuple[Pick, ...]:
        return tuple(Pick(facet=self.index.ids[row], routed_by=routed_by) for row in rows)


def passages(text: str) -> list[str]:
    """A turn's sentences, so that no remark is averaged away. A long turn's are grouped, none dropped."""
    sentences = [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())] or [""]
    step = math.ceil(len(sentences) / MAX_PASSAGES)
    return [" ".join(sentences[at : at + step]) for at in range(0, len(sentences), step)]


def _similar(similarity: Vectors, pool: _Pool, top_k: int) -> Rows:
    """Core facets and the rest have separate places, so a larger catalogue neither crowds nor adds any."""
    most = math.ceil(top_k * SIMILAR_SHARE)
    for_core = max(min(int(top_k * CORE_SHARE), len(pool.core)), most - len(pool.others))
    core = _best(similarity, pool.core, for_core, FLOOR)
    others = _best(similarity, pool.others, most - for_core, FLOOR)
    return _best(similarity, np.concatenate([core, others]), most)


def _best(scores: Vectors, rows: Rows, count: int, floor: float = -np.inf) -> Rows:
    if len(rows) > count:
        rows = rows[np.argpartition(-scores[rows], count)[:count]]
    rows = rows[scores[rows] > floor]
    return rows[np.argsort(-scores[rows], kind="stable")]
