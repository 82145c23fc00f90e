"""A report as one HTML file, which loads nothing and runs nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from facetscore.reporting.comparison import MIN_CONVERSATIONS
from facetscore.reporting.highlights import Highlight
from facetscore.reporting.report import Report
from facetscore.reporting.tally import FacetTally

# Characters shown on each side of a quote.
AROUND = 500


@dataclass
class Category:
    levels: Counter[int] = field(default_factory=Counter)
    facets: list[tuple[str, str, FacetTally]] = field(default_factory=list)


def render(report: Report) -> str:
    tally = report.tally
    categories: dict[str, Category] = defaultdict(Category)
    for (name, role), facet in sorted(
        tally.facets.items(), key=lambda item: (-item[1].asked.total(), item[0])
    ):
        categories[facet.category].levels += facet.levels
        categories[facet.category].facets.append((name, role, facet))
    environment = Environment(
        loader=PackageLoader("facetscore.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(number="{:,}".format, share="{:.0%}".format, quoted=_quoted)
    return environment.get_template("report.html").render(
        report=report,
        categories=sorted(categories.items()),
        turns=tally.turn_counts(tally.conversations),
        scored=sum(facet.levels.total() for facet in tally.facets.values()),
        unscored=sum(facet.unscored for facet in tally.facets.values()),
        min_conversations=MIN_CONVERSATIONS,
    )


def _quoted(highlight: Highlight) -> tuple[str, str, str]:
    """The turn's text before, in and after its first quote."""
    text = highlight.turn.content if highlight.turn else ""
    quotes = (score.evidence for score in highlight.scores if score.evidence)
    start, end = next(((q.start, q.end) for q in quotes if text[q.start : q.end] == q.text), (0, 0))
    before = "…" * (start > AROUND) + text[max(0, start - AROUND) : start]
    return before, text[start:end], text[end : end + AROUND] + "…" * (len(text) > end + AROUND)
