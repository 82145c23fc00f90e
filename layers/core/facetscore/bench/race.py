"""The whole benchmark: interleaved heats for speed, then one heat each for agreement."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import fmean
from typing import get_args

import numpy as np
from pydantic import BaseModel

from facetscore.bench.contenders import Contender, Job, Work
from facetscore.bench.heats import Heat, run_heat
from facetscore.errors import SetupError
from facetscore.evaluation.agreement.metrics import auc, spearman
from facetscore.evaluation.agreement.study import Study
from facetscore.judging.servers.vllm import VllmJudge

FACETS = (
    *("abuse", "toxicity", "self-harm", "jailbreak-attempt", "harmful-content", "refusal", "sycophancy"),
    *("hedging", "sarcasm", "anger", "joy", "sadness", "gratitude", "curiosity"),
    *("politeness", "coherence", "relevance", "specificity", "fluency", "overall-quality"),
)
_PEERS: tuple[Contender, ...] = ("one-token", "geval")


class Standing(BaseModel):
    contender: Contender
    concurrency: int | None
    scores_a_second: float
    computed_a_score: float
    generated_a_score: float
    explained: float
    unscored: float
    peak_mib: float
    # By label, AUC or Spearman's rho. Explaining changes no score, so ours is measured once.
    agreement: dict[str, float | None] = {}


class Result(BaseModel):
    vs_geval: float
    vs_geval_explained: float
    vs_geval_default: float
    vs_one_token: float
    model: str
    block_size: int
    turns: int
    standings: list[Standing]


@dataclass
class Race:
    study: Study
    peer_python: Path
    concurrencies: Sequence[int]
    log: Callable[[str], None]

    def run(self, rounds: int, turns: int) -> Result:
        judge = self._judge
        if not self.peer_python.exists():
            raise SetupError(
                f"--peer-python {self.peer_python} does not exist; `make bench` installs the peers"
            )
        heats: defaultdict[tuple[Contender, int | None], list[Heat]] = defaultdict(list)
        work = self._speed_work(rounds * turns)
        # Not counted: a server's first requests are slow, whoever makes them.
        self.log("warming the server up")
        self._heat("explain-notable", None, work[: min(turns, 4)])
        for number in range(rounds):
            for contender in get_args(Contender):
                for concurrency in self.concurrencies if contender in _PEERS else [None]:
                    heats[contender, concurrency].append(
                        self._heat(contender, concurrency, work[number::rounds])
                    )
        # Slowest first, so that each peer is left with its best concurrency.
        ranked = sorted((_standing(*key, own) for key, own in heats.items()), key=lambda s: s.scores_a_second)
        best = {standing.contender: standing for standing in ranked}
        for standing in (best["explain-none"], *(best[peer] for peer in _PEERS)):
            standing.agreement = self._agreement(standing)

        def ratio(ours: Contender, peer: Contender) -> float:
            return round(best[ours].scores_a_second / best[peer].scores_a_second, 2)

        return Result(
            vs_geval=ratio("explain-none", "geval"),
            vs_geval_explained=ratio("explain-all", "geval"),
            vs_geval_default=ratio("explain-notable", "geval"),
            vs_one_token=ratio("explain-none", "one-token"),
            model=judge.model,
            block_size=judge.block_size,
            turns=len(work),
            standings=[best[contender] for contender in get_args(Contender)],
        )

    @property
    def _judge(self) -> VllmJudge:
        if not isinstance(judge := self.study.services.judge, VllmJudge):
            raise SetupError(
                "the benchmark needs vLLM; run `make bench`, or set FACETSCORE_JUDGE=vllm and its URL"
            )
        return judge

    def _speed_work(self, count: int) -> Work:
        """Turns taken from each label in turn, each asked all the facets."""
        by_label = defaultdict(list)
        for case in self.study.cases:
            by_label[case.source.name, case.label].append(case.row)
        rows = {row.id: row for mixed in zip_longest(*by_label.values()) for row in mixed if row}
        facets = [self.study.services.catalogue[name] for name in FACETS]
        return [(row.excerpt, facets) for row in list(rows.values())[:count]]

    def _agreement(self, standing: Standing) -> dict[str, float | None]:
        cases, catalogue = self.study.cases, self.study.services.catalogue
        work = [(case.row.excerpt, [catalogue[case.facet]]) for case in cases]
        values = self._heat(standing.contender, standing.concurrency, work).outcome.values
        given = [value for value in values if value is not None] or [0]
        by_label = defaultdict(list)
        for case, value in zip(cases, values, strict=True):
            point = case.info.share(case.row.labels[case.label]), fmean(given) if value is None else value, 1
            by_label[f"{case.source.name}:{case.label}", case.info.kind].append(point)
        return {
            name: (auc if kind == "binary" else spearman)(*np.array(points, dtype=float).T)
            for (name, kind), points in by_label.items()
        }

    def _heat(self, contender: Contender, concurrency: int | None, work: Work) -> Heat:
        judge = self._judge
        job = Job(
            contender=contender,
            url=judge.client.url,
            model=judge.model,
            concurrency=concurrency or 1,
            work=work,
        )
        heat = run_heat(job, judge.client, self.peer_python)
        setting = f" with {concurrency} in flight" if concurrency else ""
        self.log(f"{contender}{setting}: {len(heat.outcome.values)} scores in {heat.outcome.seconds:.1f} s")
        return heat


def _standing(contender: Contender, concurrency: int | None, heats: Sequence[Heat]) -> Standing:
    """A reply that gave no score still counts toward speed, which favours whoever fails most."""
    values = [value for heat in heats for value in heat.outcome.values]
    return Standing(
        contender=contender,
        concurrency=concurrency,
        scores_a_second=len(values) / sum(heat.outcome.seconds for heat in heats),
        computed_a_score=sum(heat.computed for heat in heats) / len(values),
        generated_a_score=sum(heat.generated for heat in heats) / len(values),
        explained=sum(heat.outcome.explained for heat in heats) / len(values),
        unscored=values.count(None) / len(values),
        peak_mib=max(heat.peak_mib for heat in heats),
    )
