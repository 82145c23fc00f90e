"""Which labels of which rows to put to the judge."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from facetscore.catalogue.model import Catalogue
from facetscore.digest import digest
from facetscore.evaluation.labelled import LabelInfo, LabelledSet, Row
from facetscore.evaluation.split import Part, part

# Names that public data sets give to labels of our facets.
ALIASES = {
    "overall": "overall-quality",
    "abuse-severity": "abuse",
    "full-refusal": "refusal",
    "perceived-sarcasm": "sarcasm",
}


class Case(NamedTuple):
    source: LabelledSet
    row: Row
    label: str
    facet: str
    # How many rows it stands for.
    weight: float

    @property
    def info(self) -> LabelInfo:
        return self.source.labels[self.label]


@dataclass(frozen=True)
class Selection:
    part: Part | Literal["all"] = "all"
    # A fair sample of this many rows, topped up to this many positives for each binary label.
    sample: int | None = None
    positives: int = 0
    only: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

    def facet_of(self, label: str, catalogue: Catalogue) -> str | None:
        if label in self.aliases:
            return catalogue[self.aliases[label]].id
        return next((name for name in (label, ALIASES.get(label)) if name in catalogue.by_id), None)

    def cases(self, source: LabelledSet, catalogue: Catalogue) -> Iterator[Case]:
        rows = [row for row in source.rows if self.part in ("all", part(row.group))]
        rows.sort(key=lambda row: digest("order", row.group))
        for label, info in source.labels.items():
            facet = self.facet_of(label, catalogue)
            if facet and (not self.only or label in self.only):
                for row, weight in self._sampled([row for row in rows if label in row.labels], label, info):
                    yield Case(source, row, label, facet, weight)

    def _sampled(self, rows: list[Row], label: str, info: LabelInfo) -> list[tuple[Row, float]]:
        def positive(row: Row) -> bool:
            return info.kind == "binary" and info.share(row.labels[label]) >= 0.5

        chosen = rows[: self.sample]
        wanted = max(self.positives - sum(map(positive, chosen)), 0)
        chosen += list(filter(positive, rows[len(chosen) :]))[:wanted]
        held, taken = Counter(map(positive, rows)), Counter(map(positive, chosen))
        return [(row, row.weight * held[positive(row)] / taken[positive(row)]) for row in chosen]
