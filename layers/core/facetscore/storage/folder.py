"""Blobs as files. Only a key's latest version is kept."""

import io
import os
import shutil
import uuid
from pathlib import Path
from typing import IO, BinaryIO

from facetscore.errors import InputError, NotFoundError


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._partial = self._root / ".partial"
        self._partial.mkdir(parents=True, exist_ok=True)

    def put(self, key: str, data: bytes | IO[bytes], *, if_absent: bool = False) -> str | None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._partial / uuid.uuid4().hex
        try:
            with draft.open("wb") as out:
                shutil.copyfileobj(io.BytesIO(data) if isinstance(data, bytes) else data, out)
            version = _version(draft)
            (os.link if if_absent else os.replace)(draft, path)
        except FileExistsError:
            return None
        finally:
            draft.unlink(missing_ok=True)
        return version

    def open(self, key: str, version: str | None = None) -> BinaryIO:
        path = self._path(key)
        if not path.is_file() or version not in (None, _version(path)):
            raise NotFoundError(f"{key} is not stored")
        return path.open("rb")

    def keys(self, prefix: str) -> list[str]:
        files = self._path(prefix.rpartition("/")[0]).rglob("*")
        found = (file.relative_to(self._root).as_posix() for file in files if file.is_file())
        return sorted(key for key in found if key.startswith(prefix))

    def delete(self, key: str, version: str) -> None:
        path = self._path(key)
        if path.is_file() and _version(path) == version:
            path.unlink()

    def clear(self, prefix: str) -> None:
        for key in self.keys(prefix):
            self._path(key).unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        path = (self._root / key).resolve()
        if not path.is_relative_to(self._root):
            raise InputError(f"{key}: a name may not lead out of the store")
        return path


def _version(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_mtime_ns}-{stat.st_ino}"
