"""What the readers refuse. Each limit is well above real use."""

from facetscore.errors import LimitError

RECORD_CHARACTERS = 32_000_000
DEPTH = 100
TURNS = 10_000
TURN_CHARACTERS = 1_000_000
ID_CHARACTERS = 256
EXPANDED_BYTES = 4_000_000_000
# Logs compress up to about 100 times and a run of one byte 1,000 times. Small files are exempt.
EXPANSION = 500
EXPANSION_EXEMPT_BYTES = 8_000_000
LAYERS = 2
# Longer values, and any further ones, are not labels to group by, and are left out.
METADATA_CHARACTERS = 256
METADATA_KEYS = 64

OVER = "over the limit of"


def exceeded(limit: int, unit: str) -> LimitError:
    return LimitError(f"{OVER} {limit:,} {unit}")


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > EXPANDED_BYTES:
        raise exceeded(EXPANDED_BYTES, "bytes once expanded")
    if expanded > max(EXPANSION_EXEMPT_BYTES, packed * EXPANSION):
        raise exceeded(EXPANSION, "times the compressed size once expanded")


def check_depth(value: object) -> None:
    level = [value]
    for _ in range(DEPTH + 1):
        inner = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list))
        if not (level := [item for items in inner for item in items]):
            return
    raise too_deep()


def too_deep() -> LimitError:
    return exceeded(DEPTH, "levels of nesting")
