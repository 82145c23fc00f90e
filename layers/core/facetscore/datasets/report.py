"""A dataset's figures, and the words for them that the terminal and the pages share. It holds no prompt."""

from pydantic import BaseModel, Field

from facetscore.datasets.model import Estimate, Gain, RunRecord, Snapshot, Summary, Version
from facetscore.datasets.shelf import Dataset

_MEASURES = {
    "replies": ("Replies", ","),
    "failure_rate": ("Failure rate", ".1%"),
    "unasked": ("Not asked", ","),
    "seconds_median": ("Seconds a reply, median", ".2f"),
    "seconds_p95": ("Seconds a reply, 95th percentile", ".2f"),
    "words": ("Words a reply", ".0f"),
    "json_validity": ("Valid JSON", ".0%"),
    "overlap": ("Overlap with what was expected", ".0%"),
    "refusal_correctness": ("Rightly refused or answered", ".0%"),
    "refused_when_due": ("Refused, of what it should refuse", ".0%"),
    "consistency": ("Consistency over repeats", ".2f"),
    "unscored": ("Facets left unscored", ","),
}


class Report(BaseModel):
    name: str
    versions: list[Version]
    runs: list[RunRecord]
    snapshots: list[Snapshot]
    ranked: RunRecord | None = Field(description="The last run that ended.")


def report_on(dataset: Dataset, version: int | None = None) -> Report:
    dataset.version(version)
    return Report(
        name=dataset.name,
        versions=dataset.versions(),
        runs=dataset.runs(),
        snapshots=dataset.snapshots(),
        ranked=dataset.last_run(version),
    )


def figure(value: Estimate | float | None, spec: str = ".3f") -> str:
    return "–" if value is None else format(value, spec)


def measure_rows(summary: Summary) -> list[list[str]]:
    """A row a measure and a column an assistant."""
    ranking = summary.ranking
    rows = [
        [label, *(figure(getattr(s, name), spec) for s in ranking)]
        for name, (label, spec) in _MEASURES.items()
    ]
    for kind in sorted({kind for standing in ranking for kind in standing.failures}):
        rows.insert(2, [f"Failures: {kind}", *(figure(s.failures.get(kind, 0), ",") for s in ranking)])
    for facet in sorted({facet for standing in ranking for facet in standing.facets}):
        rows.append([f"Facet {facet}, 1 to 5", *(figure(s.facets.get(facet), ".2f") for s in ranking)])
    for category in sorted({category for standing in ranking for category in standing.categories} - {""}):
        rows.append([f"Merit in {category}", *(figure(s.categories.get(category), ".2f") for s in ranking)])
    return [row for row in rows if set(row[1:]) != {figure(None)}]


def verdict(gain: Gain) -> str:
    """The interval over the rewritten items decides, since the others are the same in both versions."""
    low, high = gain.on_rewritten.low, gain.on_rewritten.high
    if low is None or high is None:
        outcome = (
            "too few items were rewritten to tell whether the new version separates the assistants better"
        )
    elif low <= 0 <= high:
        outcome = "the new version is not shown to separate the assistants better"
    else:
        outcome = f"the new version separates the assistants {'better' if low > 0 else 'worse'}"
    return (
        f"With both versions asked afresh, {outcome}: {gain.after.mean:.3f} against {gain.before.mean:.3f}. "
        f"On the {gain.on_rewritten.items:,} rewritten, separation changed by {gain.on_rewritten:+.3f}."
    )
