"""What routing does with turns, gates included, without scoring them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from facetscore.bootstrap import Services
from facetscore.routing.plan import Pick
from facetscore.scoring.excerpt import Excerpt

BATCH = 16


class Routed(NamedTuple):
    excerpt: Excerpt
    picks: list[Pick]
    # Whether each gate that was asked opened.
    gates: dict[str, bool]

    @property
    def questions(self) -> int:
        return len(self.picks) + len(self.gates)


def route_turns(services: Services, excerpts: Iterable[Excerpt], *, pins: bool = True) -> Iterator[Routed]:
    """The judge is loaded only if a turn has gates."""
    excerpts = iter(excerpts)
    while batch := list(islice(excerpts, BATCH)):
        plans = services.router.plans([e.turn for e in batch], top_k=services.settings.top_k, pins=pins)
        work = list(zip(batch, plans, strict=True))
        asked = [(excerpt, [gate.question for gate in plan.gates]) for excerpt, plan in work if plan.gates]
        answers = iter(services.scorer.ask(asked) if asked else ())
        for excerpt, plan in work:
            p_yes = (
                dict(zip((gate.id for gate in plan.gates), next(answers), strict=True)) if plan.gates else {}
            )
            gates = {gate.id: gate.opens(p_yes[gate.id]) for gate in plan.gates}
            yield Routed(excerpt, [*plan.picks, *plan.opened(p_yes)], gates)
