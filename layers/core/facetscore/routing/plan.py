"""What to ask of one turn. Pure data, so that it can cross a queue to where the judge is."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Literal

from pydantic import BaseModel

RoutedBy = Literal["pinned", "similar", "gate", "requested"]


class Pick(BaseModel, frozen=True):
    facet: str
    routed_by: RoutedBy


class Gate(BaseModel, frozen=True):
    """A broad yes/no question, and the facets that a yes opens, best first."""

    id: str
    question: str
    threshold: float
    candidates: tuple[str, ...]

    def opens(self, p_yes: float | None) -> bool:
        """An unreadable answer (None) opens it: a question too many costs less than a facet missed."""
        return p_yes is None or p_yes >= self.threshold


class Plan(BaseModel, frozen=True):
    picks: tuple[Pick, ...] = ()
    gates: tuple[Gate, ...] = ()
    # How many facets the gates may open between them.
    room: int = 0

    @classmethod
    def requested(cls, facet_ids: Iterable[str]) -> "Plan":
        return cls(picks=tuple(Pick(facet=f, routed_by="requested") for f in dict.fromkeys(facet_ids)))

    def also_asking(self, facet_ids: Sequence[str]) -> "Plan":
        """This plan with these facets sure to be asked, each once."""
        picked = {pick.facet for pick in self.picks}
        added = Plan.requested(facet for facet in facet_ids if facet not in picked).picks
        gates = tuple(
            gate.model_copy(update={"candidates": tuple(f for f in gate.candidates if f not in facet_ids)})
            for gate in self.gates
        )
        return Plan(picks=self.picks + added, gates=gates, room=self.room)

    def opened(self, p_yes: Mapping[str, float | None]) -> list[Pick]:
        """The facets that these gate answers add to `picks`."""
        groups = [g.candidates for g in self.gates if g.opens(p_yes[g.id])]
        in_turn = dict.fromkeys(f for f in chain.from_iterable(zip_longest(*groups)) if f)
        return [Pick(facet=facet, routed_by="gate") for facet in list(in_turn)[: self.room]]

    def split(self, jobs: int) -> list["Plan"]:
        """Plans of at most `jobs` jobs that together ask the same. Gates share a budget, so are one job."""
        parts = [Plan(picks=self.picks[at : at + jobs]) for at in range(0, len(self.picks), jobs)]
        if self.gates:
            spare = parts.pop().picks if len(self.picks) % jobs else ()
            parts.append(self.model_copy(update={"picks": spare}))
        return parts
