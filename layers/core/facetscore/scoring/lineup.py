"""The prompts in force at one time. A role that has none uses the standard one."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import BaseModel

from facetscore.catalogue.model import Catalogue, Facet
from facetscore.digest import digest
from facetscore.routing.plan import Plan
from facetscore.scoring.calibration import Calibration, reworded_key
from facetscore.scoring.examiner import Examiner
from facetscore.scoring.excerpt import Excerpt
from facetscore.scoring.model import Score
from facetscore.scoring.prompts import Wording
from facetscore.scoring.scorer import Scorer
from facetscore.settings import Explain

WORDING_ROLES = ("screen", "grade", "explain")
ROLES = (*WORDING_ROLES, "summary")
# With a facet's id after it, the role of that facet's question.
FACET = "facet:"
STANDARD_VERSION = "standard"


class Version(BaseModel, frozen=True):
    role: str
    text: str
    parent: str = STANDARD_VERSION
    # For a facet, the version of its row. Once the row is edited, the row's own question is asked again.
    basis: str | None = None
    author: str = ""
    at: str = ""
    # What was fitted for it, which for a facet is that facet's curve alone.
    calibration: Calibration | None = None

    @property
    def id(self) -> str:
        return digest(self.role, self.text, self.parent, self.basis, length=8)


class Lineup(BaseModel, frozen=True):
    prompts: dict[str, Version] = {}

    @cached_property
    def id(self) -> str | None:
        return digest(self.model_dump(mode="json")) if self.prompts else None

    @cached_property
    def wording(self) -> Wording:
        return Wording(**{role: self.prompts[role].text for role in WORDING_ROLES if role in self.prompts})

    def version(self, role: str) -> str:
        return self.prompts[role].id if role in self.prompts else STANDARD_VERSION

    def having(self, role: str, prompt: Version | None) -> "Lineup":
        others = {name: held for name, held in self.prompts.items() if name != role}
        return Lineup(prompts=others | ({role: prompt} if prompt else {}))

    def facet(self, facet: Facet) -> Facet:
        prompt = self.prompts.get(FACET + facet.id)
        if not prompt or prompt.basis != facet.version:
            return facet
        return Facet(**facet.model_dump() | {"question": prompt.text})

    def catalogue(self, catalogue: Catalogue) -> Catalogue:
        if self.prompts.keys() <= set(ROLES):
            return catalogue
        return Catalogue(facets=tuple(map(self.facet, catalogue.facets)))

    def named(self, facet: Facet) -> str | None:
        """The versions behind a score of this facet, as it is asked, such as `screen=1a2b3c4d`."""
        names = [f"{role}={self.version(role)}" for role in WORDING_ROLES if role in self.prompts]
        if (own := self.prompts.get(FACET + facet.id)) and own.text == facet.question:
            names.append(f"facet={own.id}")
        return ",".join(names) or None

    def calibration(self, base: Calibration) -> Calibration:
        """`base`, which is for this wording, filled in with what was fitted for these prompts."""
        fitted = {
            role: found
            for role, prompt in self.prompts.items()
            if (found := prompt.calibration) and (found.model, found.prompt) == (base.model, base.prompt)
        }
        if not (base.kinds or base.facets):
            base = fitted.get("screen") or fitted.get("grade") or base
        curves = {
            reworded_key(facet, curve.facet_version): curve
            for role, found in fitted.items()
            if role.startswith(FACET)
            for facet, curve in found.facets.items()
        }
        # A curve that the user has since fitted for the same question is the newer.
        return base.revised(facets=curves | base.facets) if curves else base

    def filed(self, fitted: Calibration, start: Calibration, catalogue: Catalogue) -> Calibration:
        """`fitted`, with the curves of reworded facets beside those in `start` and not over them."""
        curves = dict(fitted.facets)
        for name, curve in fitted.facets.items():
            facet = catalogue.by_id.get(name)
            if facet and self.facet(facet) is not facet and curve.facet_version == self.facet(facet).version:
                curves[reworded_key(name, curve.facet_version)] = curves.pop(name)
                curves |= {name: start.facets[name]} if name in start.facets else {}
        return fitted.revised(facets=curves)


class LineupScorer(Scorer):
    """Asks each facet in its active wording, and names the versions on each score."""

    def __init__(self, examiner: Examiner, calibration: Calibration, lineup: Lineup) -> None:
        super().__init__(examiner.reworded(lineup.wording), calibration)
        self.lineup = lineup
        self._last: tuple[Catalogue, Catalogue] | None = None

    def score(
        self, work: Sequence[tuple[Excerpt, Plan]], catalogue: Catalogue, *, grade: bool = True
    ) -> list[list[Score]]:
        asked = self._asked(catalogue)
        turns = super().score(work, asked, grade=grade)
        return [[self._named(score, asked[score.facet]) for score in scores] for scores in turns]

    def explain(
        self, work: Sequence[tuple[Excerpt, Sequence[Score]]], catalogue: Catalogue, mode: Explain
    ) -> list[list[Score]]:
        return super().explain(work, self._asked(catalogue), mode)

    def _asked(self, catalogue: Catalogue) -> Catalogue:
        last = self._last
        if not last or last[0] is not catalogue:
            last = self._last = catalogue, self.lineup.catalogue(catalogue)
        return last[1]

    def _named(self, score: Score, facet: Facet) -> Score:
        versions = score.versions.model_copy(update={"registry": self.lineup.named(facet)})
        return score.model_copy(update={"versions": versions})
