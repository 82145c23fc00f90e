"""Choosing each unscored turn's facets, and queueing them for the judge."""

from collections.abc import Iterator

from facetscore.conversations.model import Role
from facetscore.digest import digest
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import RouteJob, ScoreJob, SettleJob
from facetscore.routing.plan import Plan


def route(pipeline: Pipeline, job: RouteJob) -> int:
    """Returns how many turns were routed."""
    store = pipeline.store
    head = store.head(job.key)
    if head is None or head.version != job.version:
        return 0
    waiting = sorted(set(range(job.start, job.stop)) - store.turns_done(head))
    if waiting:
        turns = store.conversation(head).turns
        router = pipeline.catalogues.router(head.catalogue)
        plans = router.plans([turns[at] for at in waiting], top_k=pipeline.services.settings.top_k)
        jobs = (
            job
            for at, plan in zip(waiting, plans, strict=True)
            for job in _jobs(pipeline, head, at, turns[at].role, plan)
        )
        store.send_for(head, "score", jobs)
    elif not head.settled:
        store.send_for(head, "score", [SettleJob(key=head.key, version=head.version)])
    return len(waiting)


def _jobs(pipeline: Pipeline, head: Head, index: int, role: Role, plan: Plan) -> Iterator[ScoreJob]:
    router = pipeline.catalogues.router(head.catalogue)
    # An alert cannot fire on a facet that was not asked.
    if pipeline.rules:
        facets = pipeline.catalogues.get(head.catalogue).by_id
        watched = [facets[rule.facet] for rule in pipeline.rules if rule.facet in facets]
        plan = plan.also_asking([facet.id for facet in watched if facet.speaker in (role, "both")])
    parts = plan.split(pipeline.settings.jobs_per_message) or [plan]
    whole = digest(router.index.version, plan.model_dump_json(), len(parts))
    for number, part in enumerate(parts):
        yield ScoreJob(
            key=head.key,
            version=head.version,
            turn=index,
            catalogue=router.index.version,
            plan=part,
            part=number,
            parts=len(parts),
            whole=whole,
        )
