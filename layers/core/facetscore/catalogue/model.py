"""A facet is a row of data; a catalogue is a versioned set of them."""

from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from facetscore.digest import digest
from facetscore.errors import NotFoundError


class Facet(BaseModel, frozen=True):
    id: str
    name: str
    category: str
    speaker: Literal["user", "assistant", "both"]
    direction: Literal["good", "bad", "neutral"]
    # A presence is absent (level 1) from most turns; a quality has some level in every turn.
    kind: Literal["presence", "quality"]
    priority: Literal["pinned", "core"] | None = None
    gate: str | None = None
    definition: str
    question: str
    anchors: tuple[str, str, str, str, str]
    examples: tuple[str, ...] = ()

    @cached_property
    def version(self) -> str:
        """Changes when anything that the judge reads changes."""
        return digest(self.name, self.kind, self.definition, self.question, self.anchors, length=8)


class Catalogue(BaseModel, frozen=True):
    facets: tuple[Facet, ...]

    @cached_property
    def version(self) -> str:
        return digest(self.model_dump_json())

    @cached_property
    def by_id(self) -> dict[str, Facet]:
        return {facet.id: facet for facet in self.facets}

    def __getitem__(self, facet_id: str) -> Facet:
        try:
            return self.by_id[facet_id]
        except KeyError:
            raise NotFoundError(f"no facet {facet_id!r}; `facetscore facets list` shows them") from None
