"""Making a candidate active: by search, by a person's choice, or by force."""

from collections.abc import Sequence

from facetscore.errors import InputError
from facetscore.pipeline.clock import now
from facetscore.prompts import gate, gathering
from facetscore.prompts.cases import Case
from facetscore.prompts.desk import Desk
from facetscore.prompts.marking import as_it_would_run, outcomes
from facetscore.prompts.model import Decision
from facetscore.prompts.policy import FEWEST_PAIRS
from facetscore.prompts.proposer import propose
from facetscore.prompts.roles import has_lapsed
from facetscore.prompts.trial import Tried, evidence, trial
from facetscore.scoring.lineup import Lineup, Version


def optimize(desk: Desk, role: str, *, promote: bool = True) -> list[Decision]:
    """One generation. Returns a decision for each candidate."""
    study, held = _cases(desk, role)
    (studied,) = outcomes(desk, role, [as_it_would_run(desk, desk.lineup)], study, "studying")
    if not (proposed := propose(desk, role, study, studied)):
        raise InputError(f"{desk.advisor.model} proposed no usable prompt; set a larger model as the auditor")
    tried = trial(desk, role, list(map(desk.registry.add, proposed)), study, held)
    return _decide(desk, tried, held, desk.policy.alpha / len(tried), promote=promote, automatic=True)


def promote(desk: Desk, version: Version) -> Decision:
    """A person's choice. One that has passed the gate under today's prompts is not measured again."""
    _check(desk, version)
    wanted = version.id, desk.live.lineup, desk.pipeline.services.judge.model
    earlier = [d for d in desk.registry.decisions() if (d.version, d.lineup, d.judge) == wanted]
    if earlier and earlier[-1].action == "held":
        changes = {"at": now(), "by": desk.by, "action": "promoted", "reason": "passed the gate; approved"}
        return desk.registry.promote(version, earlier[-1].model_copy(update=changes), automatic=False)
    study, held = _cases(desk, version.role)
    # As strict as in a full round, or trying its losers one by one would get one through.
    threshold = desk.policy.alpha / desk.policy.candidates
    tried = trial(desk, version.role, [version], study, held)
    return _decide(desk, tried, held, threshold, promote=True, automatic=False)[0]


def force(desk: Desk, version: Version) -> Decision:
    _check(desk, version)
    about = {"role": version.role, "version": version.id, "against": desk.live.active(version.role)}
    decision = Decision(**about, at=now(), action="forced", by=desk.by, reason="the gate was skipped")
    return desk.registry.promote(version, decision, automatic=False)


def roll_back(desk: Desk, role: str) -> Decision:
    if not desk.live.lines.get(role):
        raise InputError(f"the standard {role} prompt is active, so there is nothing to roll back")
    about = {"role": role, "version": desk.live.active(role), "against": desk.live.replaced(role)}
    return desk.registry.roll_back(
        Decision(**about, at=now(), action="rolled back", by=desk.by, reason="a person asked for it")
    )


def copy(desk: Desk, lineup: Lineup, source: str) -> list[Decision]:
    """Make the prompts here those of another store, which has done the deciding."""
    decisions = []
    for role in sorted({*desk.lineup.prompts, *lineup.prompts}):
        while (live := desk.registry.live()).active(role) != lineup.version(role):
            about = {"role": role, "at": now(), "by": desk.by, "reason": f"as in {source}"}
            if version := lineup.prompts.get(role):
                desk.registry.update(version)
                made = Decision(**about, action="forced", version=version.id, against=live.active(role))
                decisions.append(desk.registry.promote(version, made, automatic=False))
            else:
                made = Decision(**about, action="rolled back", version=live.active(role), against="")
                decisions.append(desk.registry.roll_back(made))
    return decisions


def _check(desk: Desk, version: Version) -> None:
    if has_lapsed(version, desk.catalogue):
        raise InputError(f"{version.id} is for a facet that has since been edited or removed; add it again")
    if desk.live.active(version.role) == version.id:
        raise InputError(f"{version.id} is already the active {version.role} prompt")


def _cases(desk: Desk, role: str) -> tuple[list[Case], list[Case]]:
    study, held = gathering.split(desk, role)
    if len(held) < FEWEST_PAIRS or not study:
        labels = "" if role in gathering.WRITING_ROLES else ", or give a labelled file"
        raise InputError(
            f"{role} has {len(held)} held-out cases and {len(study)} to study, each from a conversation of "
            f"its own; it takes {FEWEST_PAIRS} held out, which is half of about 50. Score more{labels}"
        )
    return study, held


def _decide(
    desk: Desk, tried: list[Tried], held: Sequence[Case], threshold: float, *, promote: bool, automatic: bool
) -> list[Decision]:
    source, best = evidence(desk, held), gate.winner([each.comparison for each in tried], threshold)
    decisions = []
    for place, (version, comparison) in enumerate(tried):
        desk.registry.update(version)
        reason = gate.objection(comparison, threshold) or (place != best and "another candidate gained more")
        if not reason and source == "self-audit":
            reason = "a judge's audit of itself promotes nothing; set an auditor, or give labels"
        decision = desk.decision(
            role=version.role,
            version=version.id,
            against=desk.live.active(version.role),
            action="refused" if reason else "promoted" if promote else "held",
            reason=reason or ("passed the gate" if promote else "passed the gate; a person may promote it"),
            comparison=comparison,
            threshold=threshold,
            evidence=source,
        )
        if decision.action == "promoted":
            decision = desk.registry.promote(version, decision, automatic=automatic)
        else:
            desk.registry.note(decision)
        decisions.append(decision)
    return decisions
