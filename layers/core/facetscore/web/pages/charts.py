"""Where the points of a dataset's trends go, in percent."""

from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import NamedTuple

from facetscore.datasets.model import Estimate, Snapshot


class Dot(NamedTuple):
    x: float
    y: float
    top: float
    bottom: float
    label: str


class Chart(NamedTuple):
    title: str
    lines: dict[str, list[Dot]]
    # Each with its place and its label.
    levels: list[tuple[float, str]]
    cycles: list[tuple[float, int]]


def trends(snapshots: Sequence[Snapshot]) -> list[Chart]:
    merits: dict[str, dict[int, Estimate]] = {}
    separations: dict[int, Estimate] = {}
    scores = {}
    for at, snapshot in enumerate(snapshots):
        scores[at] = Estimate(
            mean=snapshot.version.quality.score, low=None, high=None, items=snapshot.version.count
        )
        if summary := snapshot.run.summary:
            separations |= {at: summary.separation} if summary.separation else {}
            for standing in summary.ranking:
                if standing.merit:
                    merits.setdefault(standing.assistant, {})[at] = standing.merit
    series = {"Merit": merits, "Separation": {"": separations}, "Prompt score": {"": scores}}
    cycles = [snapshot.cycle for snapshot in snapshots]
    return [_chart(title, lines, cycles) for title, lines in series.items() if any(lines.values())]


def _chart(title: str, lines: Mapping[str, Mapping[int, Estimate]], cycles: list[int]) -> Chart:
    values = [
        v for line in lines.values() for e in line.values() for v in (e.mean, e.low, e.high) if v is not None
    ]
    low = floor(min(values) * 10) / 10
    high = max(ceil(max(values) * 10) / 10, low + 0.1)

    def y(value: float) -> float:
        return round(100 * (high - value) / (high - low), 2)

    def x(at: int, line: float = 0) -> float:
        """Lines are set a little apart, so that their intervals do not hide each other."""
        return round(100 * (at + 0.5 + 0.25 * line / len(lines)) / len(cycles), 2)

    def dot(at: int, line: int, value: Estimate) -> Dot:
        top, bottom = (value.mean if end is None else end for end in (value.high, value.low))
        label = f"Cycle {cycles[at]}: {value:.3f}"
        return Dot(x(at, line - (len(lines) - 1) / 2), y(value.mean), y(top), y(bottom), label)

    return Chart(
        title,
        {
            name: [dot(at, n, value) for at, value in line.items()]
            for n, (name, line) in enumerate(lines.items())
        },
        [(y(level), f"{level:.2f}") for level in (low, (low + high) / 2, high)],
        [(x(at), cycle) for at, cycle in enumerate(cycles)][:: ceil(len(cycles) / 10)],
    )
