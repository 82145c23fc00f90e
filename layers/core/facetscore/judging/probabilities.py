"""The one reader of a judge's next-token probabilities."""

import math
from collections.abc import Iterable, Sequence

from facetscore.judging.port import Readout


def spellings(label: str) -> set[str]:
    return {space + form for space in ("", " ") for form in (label, label.lower(), label.upper())}


def from_logprobs(tokens: Iterable[tuple[str, float | None]], labels: Sequence[str]) -> Readout:
    """Sum each label's spellings. Servers write a probability of zero as null or as a huge negative."""
    sums = dict.fromkeys((label.lower() for label in labels), 0.0)
    for token, logprob in tokens:
        word = token.strip().lower()
        if word in sums and logprob is not None and not math.isnan(logprob):
            sums[word] += math.exp(min(logprob, 0))
    return Readout(tuple(sums.values()))


def from_samples(replies: Sequence[str], labels: Sequence[str]) -> Readout:
    """Each label's share of sampled one-token replies, for a server that gives no probabilities."""
    shares = from_logprobs(((reply, -math.log(len(replies))) for reply in replies), labels)
    return Readout(shares.probabilities, "self-consistency")
