"""What the pipeline needs from the world. Each port has an adapter here and one in `facetscore.aws`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, BinaryIO, Protocol

FORMAT = 1

# A record's group and name.
Address = tuple[str, str]


@dataclass(frozen=True)
class Record:
    group: str
    name: str
    data: Mapping[str, Any] = field(default_factory=dict)
    # A record may also stand in one listing, which cuts across groups. Its `order` there is unique.
    listing: str | None = None
    order: str | None = None
    # How many times it has been saved.
    revision: int = 0

    @property
    def address(self) -> Address:
        return self.group, self.name


class Records(Protocol):
    """Reads see every earlier write, except that a listing may lag."""

    def get(self, group: str, name: str) -> Record | None: ...

    def get_all(self, addresses: Iterable[Address]) -> Iterator[Record]:
        """Those that exist, in the order given."""

    def query(self, group: str, prefix: str = "", *, after: str = "") -> Iterator[Record]:
        """A group's records whose names start with `prefix` and come after `after`, by name."""

    def listed(
        self, listing: str, *, after: str = "", before: str | None = None, descending: bool = False
    ) -> Iterator[Record]:
        """A listing's records strictly between two orders. Fetched as they are read."""

    def save(self, record: Record) -> bool:
        """Store the next revision, unless the stored one (0 for none) is not `record.revision`."""

    def put_all(self, records: Iterable[Record]) -> None:
        """Write unconditionally, and not atomically: for records that every writer would write alike."""

    def delete_all(self, addresses: Iterable[Address]) -> None: ...

    def mark(self, group: str, name: str, member: int) -> set[int]:
        """Add to the record's `members` atomically, and return them all."""


class Blobs(Protocol):
    def put(self, key: str, data: bytes | IO[bytes], *, if_absent: bool = False) -> str | None:
        """Returns the new version, or None where `if_absent` found the key taken."""

    def open(self, key: str, version: str | None = None) -> BinaryIO:
        """A stream. Raises NotFoundError."""

    def keys(self, prefix: str) -> list[str]: ...

    def delete(self, key: str, version: str) -> None:
        """Remove one version for good."""

    def clear(self, prefix: str) -> None:
        """Remove every version of every key that starts so, for good."""


class Queue(Protocol):
    """Delivers at least once, in any order."""

    def send(self, bodies: Sequence[str], group: str) -> None:
        """Groups share the consumers fairly, where the queue can see to that."""

    def depth(self) -> int:
        """About how many messages are waiting or being worked on."""


class Events(Protocol):
    def emit(self, kind: str, detail: Mapping[str, Any], *, notice: str | None = None) -> None:
        """Tell other systems; with a `notice`, people too."""
