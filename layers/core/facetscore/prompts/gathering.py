"""Choosing a role's cases. People's labels come first, and the auditor's make up the number."""

from collections.abc import Callable, Iterable
from functools import cache

from facetscore.prompts import audits, pools
from facetscore.prompts.cases import Case, Label, stratified
from facetscore.prompts.desk import Desk
from facetscore.prompts.policy import FEWEST_PAIRS
from facetscore.prompts.roles import facet_of
from facetscore.scoring.levels import notable

# Their output is text, which only an auditor can mark.
WRITING_ROLES = ("explain", "summary")


def split(desk: Desk, role: str) -> tuple[list[Case], list[Case]]:
    """Cases to study and calibrate on, and cases to compare on."""

    def plan() -> list[Case]:
        pick = _picker(desk, role)
        return pick(lambda case: not case.is_held_out) + pick(lambda case: case.is_held_out)

    cases = _ready(desk, role, desk.steps.once(("split", role), list[Case], plan))
    return [c for c in cases if not c.is_held_out], [c for c in cases if c.is_held_out]


def whole(desk: Desk, role: str) -> list[Case]:
    """For a comparison in which nothing is proposed or fitted."""
    plan = desk.steps.once(("whole", role), list[Case], lambda: _picker(desk, role)(lambda case: True))
    return _ready(desk, role, plan)


def _picker(desk: Desk, role: str) -> Callable[[Callable[[Case], bool]], list[Case]]:
    store, count, facet = desk.pipeline.store, desk.policy.pairs, facet_of(role, desk.catalogue)

    def telling(cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if case.facet in desk.catalogue.by_id and _tells(desk, role, case)]

    @cache
    def scored() -> list[Case]:
        if facet:
            return telling(pools.of_facet(store, facet.id))
        return telling(pools.recent(store, desk.policy.days, min(3 * count, 600), desk.seed))

    labelled = [] if role in WRITING_ROLES else telling([*desk.files.cases, *pools.reviewed(store)])

    def pick(wanted: Callable[[Case], bool]) -> list[Case]:
        chosen = stratified(filter(wanted, labelled), count, desk.seed)
        # The judge's word on itself would spoil labels that can decide alone.
        if len(chosen) >= (FEWEST_PAIRS if desk.advisor.is_judge else count):
            return chosen
        taken = {case.group for case in chosen}
        rest = (case for case in scored() if wanted(case) and case.group not in taken)
        return chosen + stratified(rest, count - len(chosen), desk.seed)

    return pick


def _tells(desk: Desk, role: str, case: Case) -> bool:
    """Whether the role's prompt bears on the case."""
    facet = desk.catalogue[case.facet]
    if role == "grade":
        return (
            facet.kind == "presence" and case.level > 1 and not (case.label and case.label.kind == "binary")
        )
    if role == "explain":
        return case.level > 0 and notable(facet, case.level)
    return facet_of(role, desk.catalogue) in (None, facet)


def _ready(desk: Desk, role: str, plan: list[Case]) -> list[Case]:
    def ask(cases: list[Case]) -> list[audits.Marks]:
        return [audits.levels(desk.advisor, desk.excerpt(c), [desk.catalogue[c.facet]]) for c in cases]

    ready, cases = [], desk.readable(plan)
    for done, case in enumerate(cases):
        if case.label or role in WRITING_ROLES:
            ready.append(case)
            continue
        desk.say(f"{role}: the auditor is labelling, {done} of {len(cases)}")
        if marks := desk.steps.each("level", audits.Marks, [case], ask)[0]:
            label = Label.of_level(marks[case.facet], by_people=False)
            ready.append(case.model_copy(update={"label": label}))
    return ready
