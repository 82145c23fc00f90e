"""API keys. Only a hash is stored; the keys are random enough that a slow hash would add nothing."""

import hmac
import re
import secrets
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from facetscore.digest import digest
from facetscore.errors import NotFoundError
from facetscore.pipeline.clock import now
from facetscore.storage.ports import Record, Records

Scope = Literal["ingest", "read", "review", "admin"]

_GROUP = "keys"
_TOKEN = re.compile(r"fs_([0-9a-f]{12})_[\w-]{43}", re.ASCII)


class Key(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    created: str
    revoked: str | None = None

    def allows(self, scope: Scope) -> bool:
        """A reviewer also reads, and tries conversations out."""
        return bool({scope, "admin"} & {*self.scopes}) or ("review" in self.scopes and scope != "admin")


def create_key(records: Records, name: str, scopes: Iterable[Scope]) -> str:
    """Returns the key itself, which cannot be had again."""
    key = Key(id=secrets.token_hex(6), name=name, scopes=sorted(set(scopes)), created=now())
    token = f"fs_{key.id}_{secrets.token_urlsafe(32)}"
    records.put_all([Record(_GROUP, key.id, {**key.model_dump(), "hash": _hash(token)})])
    return token


def list_keys(records: Records) -> list[Key]:
    return [Key(**record.data) for record in records.query(_GROUP)]


def revoke_key(records: Records, key_id: str) -> None:
    if not key_id or not (record := records.get(_GROUP, key_id)):
        raise NotFoundError("no key has that id; `facetscore keys list` shows them")
    records.put_all([Record(_GROUP, key_id, {**record.data, "revoked": record.data["revoked"] or now()})])


def find_key(records: Records, token: str) -> Key | None:
    """The key, unless it is wrong or revoked."""
    form = _TOKEN.fullmatch(token)
    record = records.get(_GROUP, form[1]) if form else None
    if record and hmac.compare_digest(record.data["hash"], _hash(token)) and not record.data["revoked"]:
        return Key(**record.data)
    return None


def _hash(token: str) -> str:
    return digest(token, length=64)
