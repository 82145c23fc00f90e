"""How high similarity ranks the facet that a topical query is about. Needs no judge."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from facetscore.catalogue.builtin import shipped
from facetscore.conversations.model import Role
from facetscore.errors import InputError
from facetscore.routing.router import Router

TARGETS = {"mrr": 0.93, "recall_at_5": 0.97, "top_1": 0.87}


class Query(BaseModel):
    facet: str
    role: Role
    text: str


class QueryCase(Query):
    rank: int
    nearest: str

    def __str__(self) -> str:
        behind = f"  (first: {self.nearest})" if self.rank > 1 else ""
        return f"query  rank {self.rank:<3} {self.facet:32} {self.text}{behind}"


def rank_queries(router: Router, name: Literal["frozen", "development"]) -> list[QueryCase]:
    """Queries about a facet that the catalogue lacks, for that speaker, are left out."""
    cases = []
    for query in map(Query.model_validate, shipped(f"queries/{name}.csv")):
        ranked = [facet for facet, _ in router.nearest(query.text, len(router.index.ids), query.role)]
        if query.facet in ranked:
            cases.append(QueryCase(**dict(query), rank=ranked.index(query.facet) + 1, nearest=ranked[0]))
    if not cases:
        raise InputError("our queries are about our facets; for your own, give a file of labelled turns")
    return cases


def query_figures(cases: Sequence[QueryCase]) -> dict[str, float]:
    return {
        "mrr": fmean(1 / case.rank for case in cases),
        "recall_at_5": fmean(case.rank <= 5 for case in cases),
        "top_1": fmean(case.rank == 1 for case in cases),
    }
