"""The arithmetic of promotion and rollback."""

import math
from collections.abc import Sequence
from statistics import fmean

from scipy.special import stdtr

from facetscore.prompts.model import Comparison
from facetscore.prompts.policy import DROP, FEWEST_PAIRS, MARGIN, ROLLBACK_ALPHA


def compare(
    before: Sequence[float], after: Sequence[float], found: Sequence[tuple[bool, bool]] = ()
) -> Comparison | None:
    """A paired t-test. `found` says of each labelled positive whether the two prompts found it."""
    gains = [new - old for old, new in zip(before, after, strict=True)]
    if (pairs := len(gains)) < 2:
        return None
    gain = fmean(gains)
    deviation = math.sqrt(math.fsum((each - gain) ** 2 for each in gains) / (pairs - 1))
    p = float(stdtr(pairs - 1, -abs(gain) * math.sqrt(pairs) / deviation)) if deviation else 0
    return Comparison(
        pairs=pairs,
        before=round(fmean(before), 4),
        after=round(fmean(after), 4),
        gain=round(gain, 6),
        deviation=round(deviation, 4),
        # Marks are coarse. However alike a few differences are, they say no more than as many coin tosses.
        p=max(p, 0.5 ** min(sum(each != 0 for each in gains), 100)),
        positives=len(found),
        found_before=sum(old for old, _ in found),
        found_after=sum(new for _, new in found),
    )


def objection(comparison: Comparison | None, threshold: float) -> str | None:
    """Why a candidate may not be promoted. `threshold` is alpha over the number of candidates."""
    if comparison is None or comparison.pairs < FEWEST_PAIRS:
        return f"{comparison.pairs if comparison else 'under 2'} pairs, where it takes {FEWEST_PAIRS}"
    if comparison.gain < MARGIN:
        return f"a gain of {comparison.gain:.2f}, where it takes {MARGIN}"
    if comparison.p > threshold:
        return f"p is {comparison.p:.2g}, where it takes {threshold:.2g}"
    if comparison.found_after < comparison.found_before:
        found = f"{comparison.found_after} of {comparison.positives} labelled positives"
        return f"it finds {found}, where the active prompt finds {comparison.found_before}"
    if comparison.after <= (comparison.recalibrated or 0):
        return "the active prompt gains as much from calibration alone; run `facetscore calibrate`"
    return None


def winner(comparisons: Sequence[Comparison | None], threshold: float) -> int | None:
    """The place of the candidate that gains most, of those that pass."""
    gains = {n: c.gain for n, c in enumerate(comparisons) if c and not objection(c, threshold)}
    return max(gains, key=gains.__getitem__, default=None)


def rollback_threshold(watched: int) -> float:
    return ROLLBACK_ALPHA / watched


def is_harmful(against_parent: Comparison | None, threshold: float) -> bool:
    return bool(against_parent and against_parent.gain <= -DROP and against_parent.p <= threshold)
