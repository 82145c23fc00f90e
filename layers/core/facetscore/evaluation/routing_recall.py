"""How often routing asks the facet that people labelled, and how often gates open on plain turns."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from facetscore.catalogue.builtin import shipped
from facetscore.conversations.model import Conversation, Turn
from facetscore.errors import InputError
from facetscore.evaluation.labelled import LabelledSet
from facetscore.evaluation.routing_turns import Routed
from facetscore.evaluation.split import Part, part
from facetscore.routing.plan import RoutedBy
from facetscore.scoring.excerpt import Excerpt, excerpts

NEUTRAL = "neutral"
# Positives a label. A set of many labels, such as the emotions, is averaged over them and needs fewer.
SAMPLE, SAMPLE_OF_MANY, MANY = 60, 6, 10


class Probe(NamedTuple):
    """A turn, and the facet that it should be asked; None for a plain turn."""

    set: str
    facet: str | None
    excerpt: Excerpt


class Case(BaseModel):
    set: str
    id: str
    facet: str | None
    routed_by: RoutedBy | None
    open_gates: list[str]
    pins: int
    questions: int

    @classmethod
    def of(cls, probe: Probe, routed: Routed) -> "Case":
        return cls(
            set=probe.set,
            id=probe.excerpt.conversation_id,
            facet=probe.facet,
            routed_by=next((pick.routed_by for pick in routed.picks if pick.facet == probe.facet), None),
            open_gates=[gate for gate, is_open in routed.gates.items() if is_open],
            pins=sum(pick.routed_by == "pinned" for pick in routed.picks),
            questions=routed.questions,
        )

    def __str__(self) -> str:
        outcome = f"{self.facet} {self.routed_by or 'MISSED'}" if self.facet else ""
        gates = ",".join(self.open_gates) or "-"
        return f"{self.set}  {self.id:24} {outcome:28} {self.questions} questions  open: {gates}"


def positives(
    labelled: LabelledSet, facets: Collection[str], half: Part | None, sample: int | None
) -> Iterator[Probe]:
    """The first positive rows of each yes/no label that is named after one of the facets."""
    labels = [name for name, info in labelled.labels.items() if info.kind == "binary" and name in facets]
    if not labels:
        raise InputError(f"{labelled.name}: no yes/no label is named after a facet that is being measured")
    rows = [row for row in labelled.rows if half in (None, part(row.group))]
    for name in labels:
        found = [row for row in rows if row.labels.get(name, 0) >= 0.5]
        for row in found[: sample or (SAMPLE_OF_MANY if len(labels) > MANY else SAMPLE)]:
            yield Probe(labelled.name, name, row.excerpt)


def plain_turns(half: Part | None) -> Iterator[Probe]:
    for line, row in enumerate(shipped("queries/neutral.csv"), 2):
        if half in (None, row["part"]):
            turns = [Turn(role="user", content=row["prompt"] or row["text"])]
            if row["prompt"]:
                turns.append(Turn(role="assistant", content=row["text"]))
            yield Probe(NEUTRAL, None, next(excerpts(Conversation(id=f"line-{line}", turns=turns), "last")))


def recall_figures(cases: Sequence[Case]) -> dict[str, Any]:
    by_set = _grouped((case.set, case) for case in cases if case.facet)
    plain = [case for case in cases if not case.facet]
    opened = _grouped((gate, case) for case in plain for gate in case.open_gates)
    return {
        "sets": {name: _set_figures(own) for name, own in by_set.items()},
        "neutral_turns": len(plain),
        "neutral_open_rate": {gate: len(own) / len(plain) for gate, own in opened.items()},
        "most_pins": max(case.pins for case in cases),
    }


def _set_figures(cases: list[Case]) -> dict[str, Any]:
    by_facet = _grouped((case.facet or "", case) for case in cases)
    recall = {facet: fmean(case.routed_by is not None for case in own) for facet, own in by_facet.items()}
    return {
        "cases": len(cases),
        "recall": fmean(recall.values()),
        "questions": fmean(case.questions for case in cases),
        "facets": recall,
    }


def _grouped(pairs: Iterable[tuple[str, Case]]) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for name, case in pairs:
        groups[name].append(case)
    return groups
