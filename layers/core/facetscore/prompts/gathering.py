"""Choosing a role's cases. People's labels come first, and the auditor's make up the number."""

from collections.abc import Callable, Iterable
from functools import cached_property

from facetscore.prompts import audits, pools
from facetscore.prompts.cases import Case, Label, stratified
from facetscore.prompts.desk import Desk
from facetscore.prompts.model import CHANGES
from facetscore.prompts.policy import FEWEST_PAIRS
from facetscore.prompts.roles import facet_of
from facetscore.scoring.levels import notable

# Their output is text, which only an auditor can mark.
WRITING_ROLES = ("explain", "summary")


def split(desk: Desk, role: str) -> tuple[list[Case], list[Case]]:
    """Cases to study and calibrate on, and cases to compare on."""

    def plan() -> list[Case]:
        pool = _Pool(desk, role)
        return pool.pick(lambda case: not case.is_held_out) + pool.pick(lambda case: case.is_held_out)

    cases = _ready(desk, role, desk.steps.once(("split", role), list[Case], plan))
    return [c for c in cases if not c.is_held_out], [c for c in cases if c.is_held_out]


def whole(desk: Desk, role: str) -> list[Case]:
    """For the watch, in which nothing is proposed or fitted."""

    def plan() -> list[Case]:
        pool = _Pool(desk, role)
        cases = pool.pick(lambda case: True)
        # Harm must be caught in a small store too, and a needless rollback costs little.
        return cases if len(cases) >= FEWEST_PAIRS else pool.pick(lambda case: True, apart=False)

    return _ready(desk, role, desk.steps.once(("whole", role), list[Case], plan))


class _Pool:
    def __init__(self, desk: Desk, role: str) -> None:
        self._desk, self._role, self._store = desk, role, desk.pipeline.store
        labelled = [] if role in WRITING_ROLES else [*desk.files.cases, *pools.reviewed(self._store)]
        self._labelled = self._telling(labelled)

    def pick(self, wanted: Callable[[Case], bool], *, apart: bool = True) -> list[Case]:
        desk, count = self._desk, self._desk.policy.pairs
        # A conversation has one summary.
        apart = apart or self._role == "summary"
        chosen = stratified(filter(wanted, self._labelled), count, desk.seed, apart=apart)
        # The judge's word on itself would spoil labels that can decide alone.
        if len(chosen) >= (FEWEST_PAIRS if desk.advisor.is_judge else count):
            return chosen
        taken = {case.source(apart) for case in chosen}
        rest = (case for case in self._scored if wanted(case) and case.source(apart) not in taken)
        return chosen + stratified(rest, count - len(chosen), desk.seed, apart=apart)

    @cached_property
    def _scored(self) -> list[Case]:
        desk, role = self._desk, self._role
        if facet := facet_of(role, desk.catalogue):
            return self._telling(pools.of_facet(self._store, facet.id))
        # A prompt's own scores cannot show what it misses, so the days before it went live count too.
        went_live = [d.at for d in desk.registry.decisions() if d.role == role and d.action in CHANGES]
        ends = [None, *went_live[-1:]] if role in desk.lineup.prompts else [None]
        size = min(3 * desk.policy.pairs, 600)
        found = (
            case for end in ends for case in pools.recent(self._store, desk.policy.days, size, desk.seed, end)
        )
        return self._telling({case.id: case for case in found}.values())

    def _telling(self, cases: Iterable[Case]) -> list[Case]:
        known = (case for case in cases if case.facet in self._desk.catalogue.by_id)
        return [case for case in known if _tells(self._desk, self._role, case)]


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
