"""The map from a reading to a distribution over the levels 1 to 5."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal, cast

from pydantic import BaseModel, Field

from facetscore.catalogue.model import Catalogue, Facet
from facetscore.digest import digest
from facetscore.errors import InputError
from facetscore.scoring.model import Distribution, Reading
from facetscore.scoring.readings import sigmoid

Kind = Literal["presence", "quality"]
Rate = Annotated[float, Field(gt=0, lt=1)]

# How the small chance that an ungraded facet is present is spread over levels 2 to 5.
UNGRADED = (0.6, 0.25, 0.1, 0.05)


class Grading(BaseModel, frozen=True):
    """Corrects the judge's choice among levels 2 to 5. The defaults leave it as it is."""

    power: float = 1
    biases: tuple[float, float, float, float] = (0, 0, 0, 0)
    # A surer Yes leans toward higher levels. In a small judge that tells more than the choice does.
    tilt: float = 0

    def shares(self, grades: Sequence[float], margin: float) -> list[float]:
        lean = self.tilt * squash(margin)
        weights = [
            (grade + 1e-4) ** self.power * math.exp(bias + step * lean)
            for step, (grade, bias) in enumerate(zip(grades, self.biases, strict=True))
        ]
        return [weight / sum(weights) for weight in weights]


class Curve(BaseModel, frozen=True):
    """P(level > k) = sigmoid(slope * x - cuts[k]). A presence has one cut; its grades divide the rest."""

    slope: float = Field(gt=0)
    cuts: tuple[float] | tuple[float, float, float, float]
    # The share of positives in the labels that a presence was fitted on.
    base_rate: Rate | None = None

    def present(self, screen: float) -> float:
        return sigmoid(self.margin(screen))

    def margin(self, screen: float) -> float:
        """The log-odds of being present."""
        return self.slope * screen - self.cuts[0]

    def distribution(self, reading: Reading, grading: Grading) -> Distribution:
        if len(self.cuts) == 1:
            present = self.present(reading.screen)
            shares = (
                grading.shares(reading.grades, self.margin(reading.screen)) if reading.grades else UNGRADED
            )
            levels = [1 - present, *(present * share for share in shares)]
        else:
            above = [sigmoid(self.slope * squash(reading.screen) - cut) for cut in self.cuts]
            levels = [more - less for more, less in pairwise([1, *above, 0])]
        return cast(Distribution, tuple(levels))

    def at_rate(self, base_rate: float) -> "Curve":
        """The same evidence, weighed against another prior."""
        if self.base_rate is None:
            return self
        shift = math.log(base_rate / (1 - base_rate) * (1 - self.base_rate) / self.base_rate)
        return self.model_copy(update={"cuts": (self.cuts[0] - shift,), "base_rate": base_rate})


def squash(screen: float) -> float:
    """Large judges give log-odds ten times those of small ones. This brings both onto one scale."""
    return math.asinh(screen)


UNFITTED: dict[Kind, Curve] = {
    # Most facets are absent from most turns, which a judge that is asked about one does not allow for.
    "presence": Curve(slope=1, cuts=(1,)),
    "quality": Curve(slope=2, cuts=(-6, -2, 2, 6)),
}


def family(facet: Facet) -> str:
    return f"{facet.kind}:{facet.category}"


class FacetCurve(BaseModel, frozen=True):
    facet_version: str
    curve: Curve


def reworded_key(facet_id: str, version: str) -> str:
    """Where the curve of a reworded facet is kept, so that a rollback finds the old one in its place."""
    return f"{facet_id}@{version}"


class Calibration(BaseModel, frozen=True):
    """Curves for one model and one prompt: for each kind of facet, and for facets with their own labels."""

    format: Literal[1] = 1
    model: str
    prompt: str
    # By kind, and as in `presence:emotion` for a category that has a curve of its own.
    kinds: dict[str, Curve] = {}
    facets: dict[str, FacetCurve] = {}
    grading: Grading = Grading()
    base_rates: dict[str, Rate] = {}
    credits: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        return digest(self.model_dump(mode="json"), length=8)

    def revised(self, **changes: object) -> "Calibration":
        """Unlike `model_copy`, this does not carry the old version over."""
        return Calibration.model_validate(self.model_dump() | changes)

    def with_base_rates(self, rates: Mapping[str, float], catalogue: Catalogue) -> "Calibration":
        for facet in rates:
            if self.curve(catalogue[facet])[0].base_rate is None:
                raise InputError(
                    f"{facet} takes no base rate: it is a quality, or {self.model} is not calibrated yet"
                )
        return self.revised(base_rates={**self.base_rates, **rates})

    def curve(self, facet: Facet) -> tuple[Curve, bool]:
        """The facet's curve, and whether it was fitted. An edited facet loses its own curve."""
        own = self.facets.get(facet.id)
        if not own or own.facet_version != facet.version:
            own = self.facets.get(reworded_key(facet.id, facet.version))
        curve = own.curve if own else self.kinds.get(family(facet)) or self.kinds.get(facet.kind)
        if curve is None:
            return UNFITTED[facet.kind], False
        return curve.at_rate(self.base_rates[facet.id]) if facet.id in self.base_rates else curve, True
