"""A label beside the judge's score, and how to get one for each case."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from facetscore.bootstrap import Services
from facetscore.errors import InputError
from facetscore.evaluation.agreement.cases import Case
from facetscore.routing.plan import Plan
from facetscore.scoring.levels import recalibrated
from facetscore.scoring.model import Score


class Item(BaseModel, frozen=True):
    format: Literal[1] = 1
    set: str
    id: str
    group: str
    label: str
    kind: Literal["binary", "graded"]
    # The label, moved onto 0 to 1.
    truth: float
    weight: float
    length: int
    score: Score
    # Whether the facet is a presence, not a quality.
    presence: bool
    # The character F1 of the quote against marked spans.
    span_f1: float | None = None
    # The level that the same judge gave when asked the usual way.
    usual: int | None = None

    @property
    def positive(self) -> bool:
        return self.truth >= 0.5

    @property
    def predicted(self) -> float:
        """The score on the label's terms, from 0 to 1. Only for an item that was scored."""
        assert self.score.distribution
        if self.kind == "binary" and self.presence:
            return 1 - self.score.distribution[0]
        return ((self.score.expected or 1) - 1) / 4


def judged(services: Services, cases: Sequence[Case]) -> Iterator[Item]:
    """Ask each row's facets together. Grades and quotes are asked only where a label can test them."""
    by_row: defaultdict[int, list[Case]] = defaultdict(list)
    for case in cases:
        by_row[id(case.row)].append(case)
    rows, size = list(by_row.values()), services.batch_size
    for batch in (rows[at : at + size] for at in range(0, len(rows), size)):
        scores = _scores(services, batch, grade=False)
        deeper = [[c for c in row if c.info.kind == "graded" or c.label in c.row.spans] for row in batch]
        for row, plain, graded in zip(batch, scores, _scores(services, deeper, grade=True), strict=True):
            yield from (_item(services, case, (plain | graded)[case.facet]) for case in row)


def _scores(services: Services, rows: Sequence[Sequence[Case]], grade: bool) -> list[dict[str, Score]]:
    asked = [row for row in rows if row]
    work = [(row[0].row.excerpt, Plan.requested(case.facet for case in row)) for row in asked]
    scored = services.scorer.score(work, services.catalogue, grade=grade)
    marked = [{case.facet for case in row if grade and case.label in case.row.spans} for row in asked]
    quoting = [
        (excerpt, [score for score in scores if score.facet in facets])
        for (excerpt, _), scores, facets in zip(work, scored, marked, strict=True)
    ]
    explained = services.scorer.explain(quoting, services.catalogue, "all")
    results = (
        {s.facet: s for s in (*plain, *quoted)} for plain, quoted in zip(scored, explained, strict=True)
    )
    return [next(results) if row else {} for row in rows]


def _item(services: Services, case: Case, score: Score) -> Item:
    row, span_f1 = case.row, None
    if case.label in row.spans:
        marked = {at for start, end in row.spans[case.label] for at in range(start, end)}
        quote = score.evidence
        quoted = set(range(quote.start, quote.end)) if quote and quote.polarity == "present" else set()
        span_f1 = 2 * len(marked & quoted) / (len(marked) + len(quoted)) if marked or quoted else 1.0
    return Item(
        set=case.source.name,
        id=row.id,
        group=row.group,
        label=case.label,
        kind=case.info.kind,
        truth=case.info.share(row.labels[case.label]),
        weight=case.weight,
        length=len(row.turns[row.index].content),
        score=score,
        presence=services.catalogue[case.facet].kind == "presence",
        span_f1=span_f1,
    )


def replayed(services: Services, cases: Sequence[Case], path: Path) -> Iterator[Item]:
    """Items from the readings of an earlier run, under today's labels and calibration. Needs no judge."""
    try:
        stored = {
            (i.set, i.id, i.label): i for i in map(Item.model_validate_json, path.read_bytes().splitlines())
        }
    except (OSError, ValidationError):
        raise InputError(f"{path} is not the items.jsonl of an `eval agreement --out` run") from None
    calibrations = {m: services.calibration(m) for m in {i.score.versions.judge for i in stored.values()}}
    for case in cases:
        if not (item := stored.get((case.source.name, case.row.id, case.label))):
            raise InputError(f"{path} has no reading of {case.label} for {case.row.id!r}; record it again")
        score = recalibrated(
            item.score, services.catalogue[case.facet], calibrations[item.score.versions.judge]
        )
        yield _item(services, case, score).model_copy(update={"usual": item.usual})
