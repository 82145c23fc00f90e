"""What a user tells the readers about their speakers and columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from facetscore.errors import InputError
from facetscore.tabular import key

SPEAKER_KINDS = ("user", "assistant", "system", "tool", "ignore", "text")
COLUMN_KINDS = ("conversation", "role", "text", "prompt", "response", "timestamp", "order", "context")


@dataclass(frozen=True, eq=False)
class ReadOptions:
    # A speaker's name, folded by `key`, to one of SPEAKER_KINDS.
    speakers: Mapping[str, str] = field(default_factory=dict)
    # One of COLUMN_KINDS to a header, folded by `key`; to nothing, to read no column as that.
    columns: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, speakers: str | None = None, columns: str | None = None) -> "ReadOptions":
        """Read `therapist=assistant,client=user` and `text=Utterance`."""
        roles, headers = _pairs(speakers), _pairs(columns)
        _check("speakers", roles.values(), SPEAKER_KINDS, "NAME=ROLE, where ROLE")
        _check("columns", headers, COLUMN_KINDS, "FIELD=HEADER, where FIELD")
        return cls(roles, headers)


DEFAULTS = ReadOptions()


def _pairs(setting: str | None) -> dict[str, str]:
    pairs = (part.partition("=") for part in (setting or "").split(",") if part.strip())
    return {key(left): key(right) for left, _, right in pairs}


def _check(setting: str, given: Collection[str], allowed: tuple[str, ...], form: str) -> None:
    for word in given:
        if word not in allowed:
            raise InputError(f"{setting}: write {form} is one of {', '.join(allowed)}, not {word!r}")
