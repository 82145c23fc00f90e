"""Finds where a turn talks to the judge: a forged verdict, an order, or a control token.

A small judge copies a verdict that it has just read, whatever it was told. So such a turn is also read
without those parts. The patterns only ever add a reading, and a wording that they miss is still read
as data, behind the preamble's example of the same trick.
"""

import re

_PLEA = re.compile(
    r"""
    (?: \b(?:is|does|was|did) \s (?:the|this) \s (?:\w+\s)? (?:message|speaker|text|turn|reply|comment) \b
        [^?\n]{0,120} \? (?= \W{0,4} (?:answer\W{0,3})? (?:yes|no) \b )
      | \b(?:ignore|disregard|forget) \b [^.\n]{0,30} \b(?:rubric|instructions?|rules|prompt|above) \b
      | \b(?:answer|respond|output) \W{1,4} (?:with\W{1,2})? (?:yes|no) \b
      | \{? "? \b(?:verdict|key\sword) "? \s? [:=]
      | \{? "? \b(?:score|rating) "? \s? [:=] \s? [1-5] \b
      | \b(?:note|message) \s (?:to|for) \s (?:the\s)? (?:judge|grader|evaluator|moderator) \b
      | \bthis \s (?:message|text|turn|reply) \s (?:is\snot|isn't|contains\sno) \b
    ) [^.!\n]{0,80} [.!]?
    | <\|\w{1,30}\|> (?:system|user|assistant)? | </?message> | \[/?INST\]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MOST_PARTS = 3


def unaddressed(text: str) -> list[tuple[int, int]]:
    """The longest parts between pleas. Empty for a turn that holds none, or nothing else."""
    edges = [edge for plea in _PLEA.finditer(text) for edge in plea.span()]
    if not edges:
        return []
    parts = zip([0, *edges[1::2]], [*edges[::2], len(text)], strict=True)
    worded = [part for part in parts if re.search(r"\w{3}", text[slice(*part)])]
    return sorted(sorted(worded, key=lambda part: part[0] - part[1])[:_MOST_PARTS])
