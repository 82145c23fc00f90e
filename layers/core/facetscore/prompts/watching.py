"""Holding each changed prompt against the one that it replaced, and rolling back one that does harm."""

from functools import partial

from facetscore.prompts import gate, gathering
from facetscore.prompts.desk import Desk
from facetscore.prompts.marking import as_it_would_run, outcomes
from facetscore.prompts.model import Decision
from facetscore.prompts.policy import DROP
from facetscore.prompts.roles import has_lapsed
from facetscore.prompts.trial import evidence, paired


def watch(desk: Desk) -> list[Decision]:
    """Every time, and not only after a drop in the sample, which holds too little of any one facet."""

    def active() -> list[str]:
        return [role for role, held in desk.lineup.prompts.items() if not has_lapsed(held, desk.catalogue)]

    # The broadest first: under a harmful instruction, a good question can look bad.
    roles = sorted(desk.steps.once("watched", list[str], active), key=lambda role: (role != "screen", role))
    decisions = []
    for role in roles:
        work = partial(_watch, desk, role, gate.rollback_threshold(len(roles)))
        decisions += desk.steps.once(("watch", role), list[Decision], work)
    return decisions


def _watch(desk: Desk, role: str, threshold: float) -> list[Decision]:
    desk.live = desk.registry.live()
    if role not in desk.lineup.prompts:
        return []
    cases, against = gathering.whole(desk, role), desk.live.replaced(role)
    lineups = desk.lineup.having(role, desk.registry.unless_standard(against)), desk.lineup
    before, after = outcomes(desk, role, [as_it_would_run(desk, each) for each in lineups], cases, "watching")
    comparison = paired(desk, cases, before, after)
    is_harmful = gate.is_harmful(comparison, threshold)
    if is_harmful:
        reason = f"{DROP} or more below the prompt that it replaced"
    elif not comparison or 0.5**comparison.pairs > threshold:
        reason = "too few cases to tell; score more conversations, or give a labelled file"
    else:
        reason = "a drop, but it may be chance" if comparison.gain <= -DROP else f"no drop of {DROP}"
    decision = desk.decision(
        role=role,
        version=desk.live.active(role),
        against=against,
        action="rolled back" if is_harmful else "kept",
        reason=reason,
        comparison=comparison,
        threshold=threshold,
        evidence=evidence(desk, cases) if cases else None,
    )
    if not is_harmful:
        desk.registry.note(decision)
        return [decision]
    decision = desk.registry.roll_back(decision)
    desk.live = desk.registry.live()
    return [decision]
