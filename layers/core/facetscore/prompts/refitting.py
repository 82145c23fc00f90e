"""Calibrating a changed prompt afresh, on cases that it will not be compared on."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from facetscore.evaluation.calibrating import calibrate
from facetscore.prompts.cases import Case
from facetscore.prompts.desk import Desk
from facetscore.prompts.marking import Contender, Outcome, item
from facetscore.prompts.roles import facet_of
from facetscore.scoring.calibration import Calibration, Curve, FacetCurve, reworded_key, squash
from facetscore.scoring.lineup import Lineup, Version

_FEWEST_TO_LINK = 8


def refit(
    desk: Desk,
    role: str,
    contender: Contender,
    active: Contender,
    cases: Sequence[Case],
    readings: Sequence[Outcome],
    active_readings: Sequence[Outcome],
) -> Calibration:
    """The whole calibration that it would run with. Only what its role can move is refitted."""
    start = active.calibration.revised(prompt=contender.lineup.wording.version)
    if role == "screen":
        start = _linked(desk, start, cases, readings, active_readings)
    items = [
        item(outcome.score, case.label, desk.catalogue[case.facet], case)
        for case, outcome in zip(cases, readings, strict=True)
        if outcome.score and case.label
    ]
    fitted, _ = calibrate(start, items, contender.lineup.catalogue(desk.catalogue), {})
    if role == "grade":
        return start.revised(grading=fitted.grading)
    # So few labels may start the curves that all facets share, but not replace them.
    kinds = fitted.kinds | start.kinds if role == "screen" else start.kinds
    return contender.lineup.filed(start.revised(facets=fitted.facets, kinds=kinds), start, desk.catalogue)


def own_part(desk: Desk, version: Version, calibration: Calibration) -> Calibration:
    """What is stored with the version. A facet's leaves the other curves to whoever fits them later."""
    if not (facet := facet_of(version.role, desk.catalogue)):
        return calibration
    asked = Lineup().having(version.role, version).facet(facet)
    curve = calibration.facets.get(reworded_key(facet.id, asked.version))
    curves = {facet.id: curve} if curve else {}
    return Calibration(model=calibration.model, prompt=calibration.prompt, facets=curves)


def _linked(
    desk: Desk, start: Calibration, cases: Sequence[Case], new: Sequence[Outcome], old: Sequence[Outcome]
) -> Calibration:
    """A new instruction moves every facet's readings, and most facets have no labels here.

    So each curve is moved by the line that gives the new readings the old ones' mean and spread.
    """
    lines = {}
    for cuts, kind, scale in ((1, "presence", float), (4, "quality", squash)):
        pairs = [
            (scale(a.score.reading.screen), scale(b.score.reading.screen))
            for case, a, b in zip(cases, new, old, strict=True)
            if desk.catalogue[case.facet].kind == kind
            if a.score and a.score.reading and b.score and b.score.reading
        ]
        now, then = [a for a, _ in pairs], [b for _, b in pairs]
        if len(pairs) >= _FEWEST_TO_LINK and pstdev(now) and pstdev(then):
            stretch = pstdev(then) / pstdev(now)
            lines[cuts] = stretch, fmean(then) - stretch * fmean(now)

    def moved(curve: Curve) -> Curve:
        stretch, shift = lines.get(len(curve.cuts), (1, 0))
        cuts = tuple(round(cut - curve.slope * shift, 4) for cut in curve.cuts)
        return curve.model_copy(update={"slope": curve.slope * stretch, "cuts": cuts})

    return start.revised(
        kinds={kind: moved(curve) for kind, curve in start.kinds.items()},
        facets={
            name: FacetCurve(facet_version=own.facet_version, curve=moved(own.curve))
            for name, own in start.facets.items()
        },
    )
