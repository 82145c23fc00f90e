"""Versions of prompts, and the decisions that change which are active.

One record says which version of each role is active, and it is saved only if nobody else has saved it. So
a role has exactly one whatever races. The record holds its own decision too, so no change goes unrecorded.
"""

from collections.abc import Callable

from pydantic import BaseModel

from facetscore.errors import InputError, NotFoundError
from facetscore.prompts.model import Decision, Evaluation
from facetscore.prompts.policy import GENERATIONS
from facetscore.scoring.lineup import STANDARD_VERSION, Lineup, Version
from facetscore.storage.lineups import GROUP, LIVE, Lineups
from facetscore.storage.ports import Record, Records


class Live(BaseModel):
    lineup: str | None = None
    # For each role, the active version last, after those that it replaced.
    lines: dict[str, list[str]] = {}
    # For each role, the promotions since a person last made one.
    automatic: dict[str, int] = {}
    last: Decision | None = None

    def active(self, role: str) -> str:
        return [STANDARD_VERSION, *self.lines.get(role, ())][-1]

    def replaced(self, role: str) -> str:
        """What a rollback returns to."""
        return [STANDARD_VERSION, STANDARD_VERSION, *self.lines.get(role, ())][-2]


class Registry:
    def __init__(self, records: Records) -> None:
        self._records, self.lineups = records, Lineups(records)

    def live(self) -> Live:
        return self._read()[0]

    def add(self, version: Version) -> Version:
        """As it is stored. Adding the same again changes nothing."""
        self._records.save(_record(version))
        return self.version(version.id)

    def update(self, version: Version) -> None:
        self._records.put_all([_record(version)])

    def version(self, name: str) -> Version:
        if not (record := self._records.get(GROUP, f"version#{name.strip().lower()[:64]}")):
            raise NotFoundError(f"no prompt version {name!r}; `facetscore prompts list` shows them")
        return Version(**record.data)

    def unless_standard(self, name: str) -> Version | None:
        return None if name == STANDARD_VERSION else self.version(name)

    def versions(self) -> list[Version]:
        found = (Version(**record.data) for record in self._records.query(GROUP, "version#"))
        return sorted(found, key=lambda version: version.at)

    def decisions(self, since: str = "") -> list[Decision]:
        last, records = self.live().last, self._records.query(GROUP, "decision#", after=f"decision#{since}")
        found = [Decision(**record.data) for record in records]
        return [*found, last] if last and last.at > since and last not in found else found

    def note(self, *decisions: Decision) -> None:
        self._records.put_all(
            Record(GROUP, f"decision#{made.at}#{made.version}", made.model_dump()) for made in decisions
        )

    def evaluations(self, since: str = "") -> list[Evaluation]:
        records = self._records.query(GROUP, "evaluation#", after=f"evaluation#{since}")
        return [Evaluation(**record.data) for record in records]

    def keep(self, evaluation: Evaluation) -> None:
        self._records.put_all([Record(GROUP, f"evaluation#{evaluation.at}", evaluation.model_dump())])

    def promote(self, version: Version, decision: Decision, *, automatic: bool) -> Decision:
        """Unless forced, only over the prompts that it was measured under. Returns what was decided."""
        role = version.role

        def change(live: Live) -> Decision:
            if live.active(role) == version.id:
                raise InputError(f"{version.id} is already the active {role} prompt")
            if decision.action != "forced" and live.lineup != decision.lineup:
                return _but(decision, "refused", "the active prompts changed while it was being compared")
            if automatic and live.automatic.get(role, 0) >= GENERATIONS:
                return _but(
                    decision, "held", f"after {GENERATIONS} automatic generations a person must approve"
                )
            made = decision.model_copy(update={"against": live.active(role)})
            live.lines.setdefault(role, []).append(version.id)
            live.automatic[role] = live.automatic.get(role, 0) + 1 if automatic else 0
            live.last = made
            return made

        return self._change(role, change, lambda live: version)

    def roll_back(self, decision: Decision) -> Decision:
        """Only if the decision's version is still the active one."""
        role = decision.role

        def change(live: Live) -> Decision:
            if live.active(role) != decision.version:
                return _but(decision, "refused", "it was no longer the active prompt")
            live.last = decision.model_copy(update={"against": live.replaced(role)})
            live.lines[role].pop()
            return live.last

        return self._change(role, change, lambda live: self.unless_standard(live.active(role)))

    def _change(
        self, role: str, change: Callable[[Live], Decision], prompt: Callable[[Live], Version | None]
    ) -> Decision:
        live, revision = self._read()
        while True:
            earlier, made = live.last, change(live)
            if made is live.last:
                lineup: Lineup = self.lineups.get(live.lineup).having(role, prompt(live))
                self.lineups.keep(lineup)
                # Its writer may have died before it was noted.
                self.note(*filter(None, [earlier]))
                live.lineup = lineup.id
                if not self._records.save(Record(*LIVE, live.model_dump(), revision=revision)):
                    live, revision = self._read()
                    # A save whose reply was lost is tried again, and then finds its own work.
                    if live.last != made:
                        continue
            self.note(made)
            return made

    def _read(self) -> tuple[Live, int]:
        record = self._records.get(*LIVE)
        return (Live(**record.data), record.revision) if record else (Live(), 0)


def _record(version: Version) -> Record:
    return Record(GROUP, f"version#{version.id}", version.model_dump(mode="json"))


def _but(decision: Decision, action: str, reason: str) -> Decision:
    return decision.model_copy(update={"action": action, "reason": reason})
