"""Builds a calibration, adopting each curve only if it wins on rows that it was not fitted on."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from facetscore.bootstrap import Services
from facetscore.catalogue.model import Catalogue, Facet
from facetscore.digest import digest
from facetscore.errors import InputError
from facetscore.evaluation.agreement.items import Item
from facetscore.evaluation.fitting import Points, fit, fit_grading, grading_loss, is_graded
from facetscore.reporting.score_file import read_scores
from facetscore.scoring.calibration import UNFITTED, Calibration, Curve, FacetCurve, Grading, Rate, family
from facetscore.scoring.levels import recalibrated
from facetscore.scoring.model import Score

Fitted = TypeVar("Fitted", Curve, Grading)

FOLDS = 5
FEWEST_ITEMS = 25
FEWEST_OF_A_CLASS = 8
MANY_FACETS = 10


class Decision(BaseModel):
    curve: str
    items: int
    # Mean log loss on held-out rows. None where there were too few labels to try.
    before: float | None = None
    after: float | None = None
    adopted: bool = False

    @property
    def outcome(self) -> str:
        return "adopted" if self.adopted else "too few labels" if self.before is None else "no better"


def calibrate(
    current: Calibration, items: Sequence[Item], catalogue: Catalogue, credits: Mapping[str, str]
) -> tuple[Calibration, list[Decision]]:
    scored = [item for item in items if item.score.reading]
    by_facet: dict[str, list[Item]] = {}
    named = {(item.set, item.label) for item in scored}
    for item in scored:
        # Where a set has a label of the facet's own name, an alias (such as a stricter form) would blur it.
        if item.label == item.score.facet or (item.set, item.score.facet) not in named:
            by_facet.setdefault(item.score.facet, []).append(item)
    kinds, facets, decisions = dict(current.kinds), dict(current.facets), []
    varied = [catalogue[facet] for facet, own in by_facet.items() if _varied(own)]
    for name, members in _pools(varied).items():
        kind = members[0].kind
        # A few facets' labels say little about all the others, so it takes many to replace a curve.
        if len(members) >= (MANY_FACETS if name in kinds else 2):
            pooled = [item for facet in members for item in by_facet[facet.id]]
            incumbent = kinds.get(name) or current.kinds.get(kind, UNFITTED[kind])
            decision, curve = _try_curve(f"every {name}", pooled, incumbent)
            decisions.append(decision)
            if decision.adopted:
                kinds[name] = curve
    shared = current.model_copy(update={"kinds": kinds, "base_rates": {}})
    for facet_id, own in sorted(by_facet.items()):
        facet = catalogue[facet_id]
        decision, curve = _try_curve(facet_id, own, shared.curve(facet)[0])
        decisions.append(decision)
        if decision.adopted:
            facets[facet_id] = FacetCurve(facet_version=facet.version, curve=curve)
    result = current.revised(kinds=kinds, facets=facets)
    if len(graded := list(filter(is_graded, scored))) >= FEWEST_ITEMS:
        decision, grading = _try_grading(graded, result, catalogue)
        decisions.append(decision)
        result = result.revised(grading=grading) if decision.adopted else result
    if result.version != current.version:
        result = result.revised(credits=sorted({*current.credits, *map(": ".join, credits.items())}))
    return result, decisions


def base_rates(given: Mapping[str, str]) -> dict[str, float]:
    try:
        return TypeAdapter(dict[str, Rate]).validate_python(given)
    except ValidationError:
        raise InputError("a base rate is a share between 0 and 1, such as self-harm=0.002") from None


def applied(services: Services, path: Path) -> Iterator[Score]:
    """A file's scores under today's calibration of the judge that gave them."""
    calibration = cache(services.calibration)
    for score in read_scores(path):
        yield recalibrated(score, services.catalogue[score.facet], calibration(score.versions.judge))


def _pools(facets: Sequence[Facet]) -> dict[str, list[Facet]]:
    """Facets that share a curve. A much-labelled category stands apart, or its ways would rule the rest."""
    sizes = Counter(map(family, facets))
    pools: dict[str, list[Facet]] = {}
    for facet in facets:
        pools.setdefault(family(facet) if sizes[family(facet)] >= MANY_FACETS else facet.kind, []).append(
            facet
        )
    return pools


def _varied(items: Sequence[Item]) -> bool:
    return len({item.truth for item in items}) > 1


def _try_curve(name: str, items: Sequence[Item], incumbent: Curve) -> tuple[Decision, Curve]:
    positives = sum(item.positive for item in items)
    lopsided = items[0].kind == "binary" and min(positives, len(items) - positives) < FEWEST_OF_A_CLASS
    if len(items) < FEWEST_ITEMS or lopsided or not _varied(items):
        return Decision(curve=name, items=len(items)), incumbent
    decision = _contest(
        name,
        items,
        incumbent,
        lambda rows, start: fit(Points(rows), start),
        lambda rows, curve: Points(rows).loss(curve.slope, curve.cuts),
    )
    return decision, fit(Points(items), incumbent)


def _try_grading(
    items: Sequence[Item], current: Calibration, catalogue: Catalogue
) -> tuple[Decision, Grading]:
    def margin(item: Item) -> float:
        assert item.score.reading
        return current.curve(catalogue[item.score.facet])[0].margin(item.score.reading.screen)

    decision = _contest(
        "levels 2 to 5",
        items,
        current.grading,
        lambda rows, _: fit_grading(rows, margin),
        lambda rows, grading: grading_loss(rows, margin, grading),
    )
    return decision, fit_grading(items, margin)


def _contest(
    name: str,
    items: Sequence[Item],
    incumbent: Fitted,
    train: Callable[[Sequence[Item], Fitted], Fitted],
    loss: Callable[[Sequence[Item], Fitted], float],
) -> Decision:
    folds = list(_folds(items))
    if not folds:
        return Decision(curve=name, items=len(items))
    before = sum(loss(held, incumbent) for _, held in folds) / len(items)
    after = sum(loss(held, train(rest, incumbent)) for rest, held in folds) / len(items)
    return Decision(curve=name, items=len(items), before=before, after=after, adopted=after < before)


def _folds(items: Sequence[Item]) -> Iterator[tuple[list[Item], list[Item]]]:
    fold = {group: int(digest("fold", group), 16) % FOLDS for group in {item.group for item in items}}
    for n in range(FOLDS):
        rest, held = ([item for item in items if (fold[item.group] == n) is side] for side in (False, True))
        if rest and held:
            yield rest, held
