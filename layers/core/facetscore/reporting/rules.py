"""Rules on scores, such as `toxicity>=4`."""

import operator
import re
from dataclasses import dataclass

from facetscore.errors import InputError
from facetscore.scoring.model import Score

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_RULE = re.compile(r"\s*(\w[\w.-]*)\s*([<>=]=?)\s*([1-5])\s*")


@dataclass(frozen=True)
class Rule:
    facet: str
    comparison: str
    level: int

    @classmethod
    def parse(cls, text: str) -> "Rule":
        if not (found := _RULE.fullmatch(text)):
            raise InputError(
                f"rule {text!r}: write a facet, one of >= <= > < = and a level from 1 to 5, "
                'in quotes, such as "toxicity>=4"'
            )
        rule = cls(found[1].lower(), found[2].replace("==", "="), int(found[3]))
        if not any(map(rule._holds, range(1, 6))):
            raise InputError(f"rule {text!r} can never match: levels run from 1 to 5")
        return rule

    @classmethod
    def parse_all(cls, text: str) -> list["Rule"]:
        """Rules separated by commas."""
        return [cls.parse(part) for part in text.split(",") if part.strip()]

    def matches(self, score: Score) -> bool:
        """Whether the judge gave this facet such a level."""
        return score.facet == self.facet and score.score is not None and self._holds(score.score)

    def fails(self, score: Score) -> bool:
        """Whether a check on this rule fails: a facet that could not be scored has not passed."""
        return self.matches(score) or (score.facet == self.facet and score.status == "unscored")

    def _holds(self, level: int) -> bool:
        return bool(_COMPARISONS[self.comparison](level, self.level))

    def __str__(self) -> str:
        return f"{self.facet}{self.comparison}{self.level}"
