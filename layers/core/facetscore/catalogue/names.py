"""Facet names as people list them, made clean, and their ids."""

import re
import unicodedata

from facetscore.digest import digest

_NUMBERING = re.compile(r"^(?:\(?\d+(?:\.\d+)*[.)](?:\s+|(?=[^\W\d])|$))+")
# Word breaks, found in a name's shape: A for a capital, a for a small letter, 0 for a digit.
_BREAK = re.compile(
    r"""(?<=aa)(?=A)            # Verbal|IQ, but not mRNA or HbA1c
      | (?<=Aa)(?=Aa)           # Of|Failure, but not PhD
      | (?<=[aA]Aa)(?=A)        # UseOf|AI
      | (?<=[A0])(?=Aa[aA])     # ADHD|Symptoms, but not IQs
    """,
    re.VERBOSE,
)


def clean_name(cell: str) -> str:
    """`794. SocialBoldness:` is `Social Boldness`. Empty if the cell holds no name."""
    text = " ".join(re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFC", cell)).split())
    # A list with no header shows no separator, so its empty cells arrive here as trailing semicolons.
    text = _NUMBERING.sub("", text.strip("; ")).rstrip(":; ")
    shape = "".join("A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else " " for c in text)
    cuts = [0, *(found.start() for found in _BREAK.finditer(shape))]
    return " ".join(text[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))


def slug(name: str) -> str:
    """`Naïveté` is `naivete`. Other scripts keep their letters; a name without any gets a digest."""
    plain = re.sub("(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", name).casefold())
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain)
    return unicodedata.normalize("NFC", "-".join(kept.split())) or f"facet-{digest(name, length=6)}"


def in_sentence(name: str) -> str:
    """`Verbal IQ` is `verbal IQ`."""
    return re.sub(r"\w{2,}", lambda word: word[0].lower() if word[0].istitle() else word[0], name)
