"""The items that prompts are measured on."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from facetscore.catalogue.model import Catalogue
from facetscore.digest import digest
from facetscore.errors import InputError
from facetscore.evaluation.agreement.cases import Selection
from facetscore.evaluation.labelled import Row, read_labelled
from facetscore.evaluation.split import Part


class Label(BaseModel, frozen=True):
    # From 0 to 1.
    truth: float
    kind: Literal["binary", "graded"] = "graded"
    by_people: bool = True

    @classmethod
    def of_level(cls, level: float, *, by_people: bool = True) -> Self:
        return cls(truth=(level - 1) / 4, by_people=by_people)

    @property
    def level(self) -> int:
        return 1 + 4 * (self.truth >= 0.5) if self.kind == "binary" else round(1 + 4 * self.truth)


class Case(BaseModel, frozen=True):
    """One facet of one turn. It holds no text, so a plan of cases can be stored."""

    # A stored conversation's key, or a labelled row's group.
    group: str
    facet: str
    # By which it is sampled: the label's if it has one, else the judge's, with 0 for unscored.
    level: int
    version: int = 0
    turn: int = 0
    # In place of those two, the row of a labelled file.
    row: str | None = None
    label: Label | None = None
    # How many turns it stands for.
    weight: float = 1

    @property
    def id(self) -> str:
        return digest(self.group, self.facet, self.version, self.turn, self.row)

    def source(self, apart: bool) -> Hashable:
        """What a sample takes no more than one case from: a conversation, or else a turn."""
        return self.group if apart else (self.group, self.turn, self.row)

    @property
    def is_held_out(self) -> bool:
        """Fixed for good, so that what prompts are compared on has never been shown to any proposer."""
        return int(digest("held out", self.group), 16) % 2 == 0


@dataclass(frozen=True)
class Files:
    cases: Sequence[Case]
    rows: Mapping[str, Row]


def read_files(
    paths: Sequence[Path], catalogue: Catalogue, part: Part | Literal["all"], aliases: Mapping[str, str]
) -> Files:
    cases, rows = [], {}
    for number, path in enumerate(paths):
        found = list(Selection(part, aliases=aliases).cases(read_labelled(path), catalogue))
        if not found:
            raise InputError(f"{path}: no label is named after a facet; check --map LABEL=FACET and --part")
        named = {case.label for case in found}
        # As in calibration, a label of the facet's own name shuts out its aliases.
        for place, case in enumerate(c for c in found if c.label == c.facet or c.facet not in named):
            name = f"{number}:{place}"
            rows[name] = case.row
            label = Label(truth=case.info.share(case.row.labels[case.label]), kind=case.info.kind)
            about = {"group": case.row.group, "facet": case.facet, "weight": case.weight}
            cases.append(Case(**about, level=label.level, row=name, label=label))
    return Files(cases, rows)


def stratified(pool: Iterable[Case], count: int, seed: str, *, apart: bool = True) -> list[Case]:
    """As many of each level as can be had, weighted back to the pool.

    With `apart` each comes from another conversation, as a paired test needs. Otherwise from another turn.
    """
    strata: defaultdict[int, list[Case]] = defaultdict(list)
    for case in sorted(pool, key=lambda case: digest(seed, case.id)):
        strata[case.level].append(case)
    # The rarest level chooses first, or its few conversations would go to the others.
    queues = deque(map(iter, sorted(strata.values(), key=len)))
    chosen: dict[Hashable, Case] = {}
    while queues and len(chosen) < count:
        queue = queues.popleft()
        if found := next((case for case in queue if case.source(apart) not in chosen), None):
            chosen[found.source(apart)] = found
            queues.append(queue)
    held = {level: sum(case.weight for case in cases) for level, cases in strata.items()}
    taken = Counter(case.level for case in chosen.values())
    return [c.model_copy(update={"weight": held[c.level] / taken[c.level]}) for c in chosen.values()]
