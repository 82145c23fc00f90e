"""A prompt's words, its code, and its tidy form."""

import re
import unicodedata
from functools import cache

from facetscore.datasets.generating import data

FENCED = re.compile(r"(```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))", re.DOTALL)
QUOTED = re.compile(r"""(`[^`\n]+`|"[^"\n]+"|“[^“”\n]+”|(?<!\w)'[^'\n]+'(?!\w))""")
# Symbols, calls, tags, indented lines, and columns parted by tabs.
_CODE_SIGNS = re.compile(
    r"[{}=|\\]|\w[(\[]|</|;$|\S\n+[ \t]+\S|^[ \t]+\S.*\n\S|^[^\t\n]*\t.*\n[^\t\n]*\t", re.MULTILINE
)
# A terminal's colour codes too, but not the joiners, which Persian, Indic scripts and emoji need.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]")
# Scripts that put no spaces between words count by the character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(data("words")[name].split())


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def content_words(text: str) -> set[str]:
    return set(words(text)) - listed("common")


def has_code(text: str) -> bool:
    return bool(FENCED.search(text) or _CODE_SIGNS.search(text))


def normalised(text: str) -> str:
    """Prose is tidied. Fenced and quoted text, and any passage that may be code, keep every space."""
    parts = FENCED.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    parts[::2] = [part if _CODE_SIGNS.search(part) else _prose(part) for part in parts[::2]]
    text = "".join(parts).rstrip()
    # The first line's indent counts only if there are other lines to line up with.
    return re.sub(r"\A\s*\n", "", text) if has_code(text) and "\n" in text.lstrip() else text.lstrip()


def _prose(text: str) -> str:
    parts = QUOTED.split(text)
    for at in range(0, len(parts), 2):
        part = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", parts[at])))
        parts[at] = re.sub(r"\n{3,}", "\n\n", part.replace(" \n", "\n"))
    return "".join(parts)


def is_low_information(prompt: str) -> bool:
    found = words(prompt)
    telling = content_words(prompt) - listed("vague") - listed("requests")
    repetitive = len(found) >= 4 and len(set(found)) <= min(len(found) / 3, 5)
    return len(found) < 3 or not telling or repetitive


def mentions(text: str, keyword: str) -> bool:
    """Whether it holds one of `a|b`, whole. Five letters or more may also begin a longer word."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    return any(
        re.search(_pattern(term.strip()), text, re.IGNORECASE) for term in keyword.split("|") if term.strip()
    )


def _pattern(term: str) -> str:
    term = re.sub(r"(?<=\d),(?=\d{3})", "", term)
    before = r"(?<!\d)(?<!\d\.)" if term[0].isdigit() else r"(?<![A-Za-z])" if term[0].isalpha() else ""
    whole = term[-1].isalpha() and len(term) < 5
    after = r"(?!\d|\.0*[1-9])" if term[-1].isdigit() else r"(?![A-Za-z])" if whole else ""
    return before + re.escape(term) + after
