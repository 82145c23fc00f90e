"""What each role's prompt is, and what may stand as one."""

from collections.abc import Container

from facetscore.catalogue.model import Catalogue, Facet
from facetscore.catalogue.names import slug
from facetscore.errors import InputError, LimitError
from facetscore.pipeline.clock import now
from facetscore.scoring.lineup import FACET, ROLES, WORDING_ROLES, Lineup, Version
from facetscore.scoring.prompts import STANDARD

MAX_CHARACTERS = 2000


def parse_role(name: str, catalogue: Catalogue, known: Container[str] = ()) -> str:
    """A facet's role may be given as its id or name alone. `known` roles need not be in the catalogue."""
    name = name.strip().lower()
    if name in ROLES:
        return name
    facet = slug(name.removeprefix(FACET))
    if facet not in catalogue.by_id and FACET + facet not in known:
        raise InputError(f"no role {name!r}; give {', '.join(ROLES)} or an id from `facetscore facets list`")
    return FACET + facet


def facet_of(role: str, catalogue: Catalogue) -> Facet | None:
    return catalogue.by_id.get(role.removeprefix(FACET)) if role.startswith(FACET) else None


def text_of(role: str, lineup: Lineup, catalogue: Catalogue) -> str:
    """Empty where the standard is to have none."""
    if facet := facet_of(role, catalogue):
        return lineup.facet(facet).question
    if role in lineup.prompts:
        return lineup.prompts[role].text
    return str(getattr(STANDARD, role)) if role in WORDING_ROLES else ""


def has_lapsed(version: Version, catalogue: Catalogue) -> bool:
    """Whether its facet has been edited or removed since."""
    facet = facet_of(version.role, catalogue)
    return version.basis != (facet.version if facet else None)


def candidate(role: str, text: str, author: str, lineup: Lineup, catalogue: Catalogue) -> Version:
    # One line, as a blank one ends an answer.
    text, facet = " ".join(text.split()), facet_of(role, catalogue)
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the prompt is over the limit of {MAX_CHARACTERS:,} characters")
    if not text or not text.isprintable():
        raise InputError("the prompt is empty, or holds control characters")
    if text == text_of(role, lineup, catalogue):
        raise InputError(f"that is already the active {role} prompt")
    basis = facet.version if facet else None
    return Version(role=role, text=text, parent=lineup.version(role), basis=basis, author=author, at=now())
