"""Finds the judge's quote in the turn. Only offsets leave here, so evidence is always verbatim."""

import re
from difflib import SequenceMatcher

_WORD = re.compile(r"\w+|[^\w\s]")
_DENIAL = re.compile(
    r"\b(no|not|never|without|none|cannot|nahi|nahin|nicht|keine?|pas|jamais|nunca|sin|não)\b|n['’]t\b",
    re.IGNORECASE,
)


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote is, or else its longest run of words if that is at least half of it."""
    quote = quote.strip().rstrip(".,…")
    if not quote:
        return None
    pattern = re.escape(quote)
    if exact := re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) or re.search(pattern, text):
        return exact.span()
    words = list(_WORD.finditer(text))
    wanted = _WORD.findall(quote.casefold())
    run = SequenceMatcher(None, [word[0].casefold() for word in words], wanted, False).find_longest_match()
    found = "".join(wanted[run.b : run.b + run.size])
    if 2 * len(found) < len("".join(wanted)):
        return None
    return words[run.a].start(), words[run.a + run.size - 1].end()


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))
