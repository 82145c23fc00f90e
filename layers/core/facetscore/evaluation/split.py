"""The fixed split of labelled rows: one part to fit and choose on, the other to report on."""

from typing import Literal

from facetscore.digest import digest

Part = Literal["fit", "test"]


def part(group: str) -> Part:
    """Which half a group of rows belongs to. Rows of one conversation never straddle the two."""
    return "test" if int(digest("split", group), 16) % 2 else "fit"
