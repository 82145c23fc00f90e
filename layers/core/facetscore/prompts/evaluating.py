"""One evaluation: the watch over changed prompts, then the audit of a sample."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from facetscore.pipeline.clock import now
from facetscore.prompts.desk import Desk
from facetscore.prompts.model import Evaluation, Fault, Figure
from facetscore.prompts.sampling import Audit, Mark, Sample
from facetscore.prompts.watching import watch
from facetscore.scoring.lineup import FACET, STANDARD_VERSION

FAULTS = 10
# A facet in its standard wording gets a figure of its own from this many marks.
_FEWEST_OF_A_FACET = 5


def evaluate(desk: Desk, at: str | None = None) -> Evaluation:
    """It is stored unless there was nothing to look at."""
    decisions, sample = watch(desk), Sample(desk)
    turns, summaries, labelled = list(sample.turns()), list(sample.summaries()), list(sample.labelled())
    audits = [*(audit for _, audit in turns + summaries), *labelled]
    faults = [
        Fault(key=case.group, turn=None if low.role == "summary" else case.turn, **dict(low))
        for case, audit in turns + summaries
        if (low := _lowest(audit))
    ]
    evaluation = Evaluation(
        at=at or now(),
        seed=desk.seed,
        judge=desk.pipeline.services.judge.model,
        auditor=desk.advisor.model,
        self_audit=desk.advisor.is_judge,
        turns=len(turns),
        summaries=sum(audit != Audit() for _, audit in summaries),
        labelled=len(labelled),
        unread=sum(audit.unread for audit in audits),
        figures=_figures(desk, (mark for audit in audits for mark in audit.marks)),
        faults=sorted(faults, key=lambda fault: fault.mark)[:FAULTS],
        decisions=decisions,
    )
    if audits or decisions:
        desk.registry.keep(evaluation)
    return evaluation


def _lowest(audit: Audit) -> Mark | None:
    """A facet's own mark names the place better than the same mark under the instruction."""
    low = min(audit.marks, key=lambda mark: (mark.mark, not mark.role.startswith(FACET)), default=None)
    return low.model_copy(update={"mark": round(low.mark, 2)}) if low and low.mark <= 3 else None


def _figures(desk: Desk, marks: Iterable[Mark]) -> list[Figure]:
    groups: defaultdict[tuple[str, str, str], list[Mark]] = defaultdict(list)
    for mark in marks:
        groups[mark.role, mark.version, mark.dimension].append(mark)
    return [
        Figure(
            role=role,
            version=version,
            dimension=dimension,
            mean=round(fmean(mark.mark for mark in own), 3),
            count=len(own),
            evidence=desk.evidence(all(mark.by_people for mark in own)),
        )
        for (role, version, dimension), own in sorted(groups.items())
        if not role.startswith(FACET) or version != STANDARD_VERSION or len(own) >= _FEWEST_OF_A_FACET
    ]
