"""Trends, lineage and decisions, from what is stored. It calls no model."""

import re
from difflib import SequenceMatcher
from typing import Literal

from pydantic import BaseModel

from facetscore.catalogue.model import Catalogue
from facetscore.prompts.model import CHANGES, Decision, Evaluation, Evidence
from facetscore.prompts.registry import Registry
from facetscore.prompts.roles import has_lapsed, text_of
from facetscore.scoring.lineup import ROLES, STANDARD_VERSION, Lineup

State = Literal["candidate", "active", "retired"]
Change = Literal["same", "removed", "added"]


class Entry(BaseModel):
    role: str
    version: str
    state: State
    text: str
    parent: str | None = None
    author: str = ""
    at: str = ""
    # Its facet has been edited or removed since, so it is not asked.
    lapsed: bool = False
    # From its parent's text to its own, by words.
    difference: list[tuple[Change, str]] = []


class Point(BaseModel):
    at: str
    version: str
    mean: float
    count: int
    evidence: Evidence
    # Whether its version is new since the evaluation before.
    changed: bool


class Trend(BaseModel):
    role: str
    dimension: str
    points: list[Point]

    @property
    def category(self) -> str:
        """Empty unless it is the accuracy of one category of facets."""
        return self.dimension.partition(":")[2]


class Report(BaseModel):
    versions: list[Entry]
    trends: list[Trend]
    decisions: list[Decision]
    latest: Evaluation | None


def lineage(registry: Registry, catalogue: Catalogue, decisions: list[Decision]) -> list[Entry]:
    """By role, each version after its parent."""
    live, versions = registry.live(), registry.versions()
    served = {STANDARD_VERSION, *(made.version for made in decisions if made.action in CHANGES)}
    entries = []
    for role in dict.fromkeys([*ROLES, *sorted(version.role for version in versions)]):

        def state(name: str, role: str = role) -> State:
            return "active" if name == live.active(role) else "retired" if name in served else "candidate"

        texts = {STANDARD_VERSION: text_of(role, Lineup(), catalogue)}
        entries.append(
            Entry(
                role=role,
                version=STANDARD_VERSION,
                state=state(STANDARD_VERSION),
                text=texts[STANDARD_VERSION],
            )
        )
        for own in (version for version in versions if version.role == role):
            texts[own.id] = own.text
            entries.append(
                Entry(
                    **own.model_dump(include={"role", "text", "parent", "author", "at"}),
                    version=own.id,
                    state=state(own.id),
                    lapsed=has_lapsed(own, catalogue),
                    difference=difference(texts.get(own.parent, ""), own.text),
                )
            )
    return entries


def report(registry: Registry, catalogue: Catalogue, since: str = "", role: str | None = None) -> Report:
    decisions, evaluations = registry.decisions(), registry.evaluations(since)
    versions = lineage(registry, catalogue, decisions)
    age = {entry.version: entry.at for entry in versions}
    trends: dict[tuple[str, str], list[Point]] = {}
    for evaluation in evaluations:
        # A sample may hold the output of an old version and of a new one.
        for figure in sorted(evaluation.figures, key=lambda figure: age.get(figure.version, "")):
            points = trends.setdefault((figure.role, figure.dimension), [])
            changed = bool(points) and all(
                p.version != figure.version for p in _latest(points, evaluation.at)
            )
            points.append(Point(**dict(figure), at=evaluation.at, changed=changed))
    return Report(
        versions=[entry for entry in versions if role in (None, entry.role)],
        trends=[
            Trend(role=name, dimension=dimension, points=points)
            for (name, dimension), points in sorted(trends.items())
            if role in (None, name)
        ],
        decisions=[made for made in decisions if made.at > since and role in (None, made.role)],
        latest=evaluations[-1] if evaluations else None,
    )


def difference(old: str, new: str) -> list[tuple[Change, str]]:
    before, after = (re.findall(r"\S+\s*", text) for text in (old, new))
    pieces: list[tuple[Change, str]] = []
    for kind, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone, come = "".join(before[i:j]), "".join(after[k:m])
        pieces += [("same", come)] if kind == "equal" else [("removed", gone), ("added", come)]
    return [piece for piece in pieces if piece[1]]


def _latest(points: list[Point], before: str) -> list[Point]:
    """Those of the last evaluation before this one, or else of this one."""
    earlier = [point for point in points[-8:] if point.at < before] or points
    return [point for point in earlier if point.at == earlier[-1].at]
