"""Options that several commands share. None means: take the environment's or the file's setting."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from facetscore.bootstrap import Services
    from facetscore.catalogue.model import Catalogue

# The exit status when a rule or threshold fails, as against 1 for an error.
CHECK_FAILED = 3

Facets = Annotated[Path | None, typer.Option(metavar="CSV", help="Use this catalogue instead of ours.")]
AddFacets = Annotated[Path | None, typer.Option(metavar="CSV", help="Use this catalogue on top of ours.")]
TopK = Annotated[
    str | None,
    typer.Option(metavar="N|all", help="Most facets a turn beyond the pinned ones.  [default: 40]"),
]
Turns = Annotated[Literal["all", "last"], typer.Option(help="Which turns of each conversation.")]
NoPins = Annotated[bool, typer.Option("--no-pins", help="Route pinned facets like any other.")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the score cache.")]
JudgeKind = Annotated[
    str | None, typer.Option("--judge", metavar="KIND", help="transformers, vllm, ollama or llamacpp.")
]
JudgeUrl = Annotated[str | None, typer.Option(metavar="URL", help="The judge server's address.")]
JudgeModel = Annotated[str | None, typer.Option(metavar="NAME", help="The judge's model, or its folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


def services(*, no_cache: bool = False, **flags: Any) -> "Services":
    """The product's parts, with the flags that were given laid over the other settings."""
    from facetscore.bootstrap import Services
    from facetscore.settings import load_settings

    return Services(load_settings(**flags, cache=False if no_cache else None))


def ids(text: str) -> tuple[str, ...]:
    """The facet ids in a comma-separated option."""
    return tuple(text.lower().replace(",", " ").split())


def facet_ids(text: str, catalogue: "Catalogue") -> tuple[str, ...]:
    """As `ids`, but a facet may also be given by its name, such as `Stage fright`."""
    from facetscore.catalogue.names import slug

    parts = [part.strip().casefold() for part in text.split(",") if part.strip()]
    if all(part in catalogue.by_id for part in parts):
        return tuple(parts)
    named = {facet.name.casefold(): facet.id for facet in catalogue.facets}
    found: list[str] = []
    for part in parts:
        known = next(filter(catalogue.by_id.__contains__, (part, named.get(part, ""), slug(part))), None)
        # Ids with spaces between them, or else one unknown name, to be refused whole.
        found += [known] if known else ids(part) if ids(part)[0] in catalogue.by_id else [part]
    return tuple(found)
