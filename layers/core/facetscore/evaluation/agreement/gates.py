"""Thresholds that turn an evaluation into a gate in CI."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from facetscore.errors import InputError
from facetscore.evaluation.agreement.summary import Figures

_FIGURES = ("value", "precision", "recall", "f1", "span_f1")
_FORM = re.compile(rf"(?:(.+):)?(.+?)(?:\.({'|'.join(_FIGURES)}))?=(-?\d*\.?\d+)")
# A judge that answers only the easy rows would otherwise pass.
MOST_UNSCORED = 0.05


class Minimum(NamedTuple):
    text: str
    set: str | None
    label: str
    figure: str
    least: float

    @classmethod
    def parse(cls, text: str) -> "Minimum":
        if not (found := _FORM.fullmatch(text.replace(" ", ""))):
            raise InputError(f"--min {text!r}: write [SET:]LABEL[.FIGURE]=NUMBER, such as abuse.recall=0.75")
        return cls(text, found[1], found[2], found[3] or "value", float(found[4]))

    def failure(self, rows: Sequence[Figures]) -> str | None:
        rows = [row for row in rows if self.label in (row.label, row.facet) and self.set in (None, row.set)]
        for row in [row for row in rows if row.label == self.label] or rows:
            value = getattr(row, self.figure)
            if value is None or value < self.least:
                return f"{row.set}:{row.label} is {'not measurable' if value is None else f'{value:.3f}'}"
            if row.unscored > MOST_UNSCORED:
                return f"{row.set}:{row.label} is {row.unscored:.0%} unscored"
        return None if rows else "no such label was measured"


def junit(failures: dict[Minimum, str | None]) -> bytes:
    failed = sum(failure is not None for failure in failures.values())
    suite = ElementTree.Element(
        "testsuite", name="facetscore", tests=str(len(failures)), failures=str(failed)
    )
    for minimum, failure in failures.items():
        case = ElementTree.SubElement(suite, "testcase", classname="agreement", name=minimum.text)
        if failure:
            ElementTree.SubElement(case, "failure", message=failure)
    return bytes(ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True))
