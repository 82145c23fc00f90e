"""Copying a user's files to where the stack looks for them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from facetscore.conversations.containers import files_in
from facetscore.errors import InputError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.ingest import check_size
from facetscore.pipeline.jobs import FileJob
from facetscore.pipeline.store import Store


def destinations(
    paths: Sequence[Path], source: str | None, facets: Literal["replace", "add"] | None
) -> dict[str, Path]:
    """Each file by its key. A folder's files keep their places in it."""
    if source and "/" in source:
        raise InputError(f"--source {source}: a source has no slash")
    conversations = layout.UPLOADS + (f"source={source}/" if source else "")
    prefix = {None: conversations, "replace": layout.FACETS, "add": layout.ADDED_FACETS}[facets]
    found: dict[str, Path] = {}
    for path in paths:
        for file in files_in(str(path)) if path.is_dir() else [str(path)]:
            if not isinstance(file, str):
                raise InputError(str(file))
            key = prefix + Path(path.absolute().name, Path(file).relative_to(path)).as_posix()
            if found.setdefault(key, Path(file)) != Path(file):
                raise InputError(f"{found[key]} and {file} would both be {key}; upload their folders instead")
    if not found or (facets and len(found) > 1):
        raise InputError(f"found {len(found)} files; give {'one facet CSV' if facets else 'at least one'}")
    return found


def put_file(store: Store, key: str, path: Path) -> FileJob:
    size = path.stat().st_size
    check_size(str(path), size)
    with path.open("rb") as stream:
        return FileJob(key=key, version=str(store.blobs.put(key, stream)), at=now(), size=size)
