"""A turn cut where quotes begin and end. Offsets are code points, so it is done here and not in script."""

from collections.abc import Iterable
from itertools import pairwise

from facetscore.scoring.model import Score

# Of a longer turn, this much is shown, from a little before its first quote if that lies beyond.
SHOWN = 20_000
_LEAD = 500


def pieces(text: str, scores: Iterable[Score]) -> list[tuple[str, list[str]]]:
    """Each piece with the facets that quote it."""
    quotes = [(score.facet, score.evidence) for score in scores if score.evidence]
    first = min((quote.start for _, quote in quotes), default=0)
    start = 0 if len(text) <= SHOWN or first < SHOWN - _LEAD else first - _LEAD
    stop = min(start + SHOWN, len(text))
    cuts = {start, stop, *(at for _, quote in quotes for at in (quote.start, quote.end) if start < at < stop)}
    found = [
        (text[low:high], [facet for facet, quote in quotes if quote.start <= low and high <= quote.end])
        for low, high in pairwise(sorted(cuts))
    ]
    return _gap(start) + found + _gap(len(text) - stop)


def _gap(characters: int) -> list[tuple[str, list[str]]]:
    return [(f" [… {characters:,} characters not shown …] ", [])] if characters else []
