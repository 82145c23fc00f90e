"""Reading which prompts are in force. `prompts.registry` changes them."""

from functools import lru_cache
from pathlib import Path

from facetscore.errors import NotFoundError
from facetscore.scoring.lineup import Lineup
from facetscore.storage.ports import Record, Records
from facetscore.storage.sqlite import SqliteRecords

GROUP = "prompts"
LIVE = (GROUP, "live")
# Under the home folder.
LOCAL_RECORDS = Path("store", "records.sqlite")


class Lineups:
    """A lineup never changes and is never removed. An id of None stands for the standard prompts."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self.get = lru_cache(8)(self._get)

    def live(self) -> str | None:
        record = self._records.get(*LIVE)
        return record.data["lineup"] if record else None

    def current(self) -> Lineup:
        return self.get(self.live())

    def keep(self, lineup: Lineup) -> None:
        if lineup.id:
            self._records.put_all([Record(GROUP, f"lineup#{lineup.id}", lineup.model_dump(mode="json"))])

    def _get(self, name: str | None) -> Lineup:
        if name is None:
            return Lineup()
        if not (record := self._records.get(GROUP, f"lineup#{name}")):
            raise NotFoundError(f"the prompts {name} are missing from the store")
        return Lineup(**record.data)


def local_lineup(home: Path) -> Lineup:
    path = home / LOCAL_RECORDS
    return Lineups(SqliteRecords(path)).current() if path.exists() else Lineup()
