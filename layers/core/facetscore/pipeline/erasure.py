"""Deleting conversations.

The head stays as a tombstone with no text. Whoever writes for a version looks at the head afterwards and
undoes the write if the version is gone; if it dies first, its message comes back and that is done then.
"""

from facetscore.errors import NotFoundError
from facetscore.pipeline import layout
from facetscore.pipeline.clock import now
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import FileJob
from facetscore.pipeline.store import Store
from facetscore.pipeline.trends import note_removal
from facetscore.pipeline.uploads import Upload, get_upload, remove_upload
from facetscore.storage.batches import batches


def delete(store: Store, key: str, *, shared_uploads: bool = False) -> list[Upload]:
    """Delete a conversation. Returns the uploads that still hold it, because they hold others too."""
    holders = [FileJob(**record.data) for record in store.records.query(layout.group(key), layout.HOLDER)]
    if not holders and not store.head(key):
        raise NotFoundError(f"no conversation {key}; `facetscore status` lists them")
    erase(store, key)
    kept = []
    for file in holders:
        upload = get_upload(store, file) or Upload(file=file)
        is_its_own = upload.conversations == 1 and not upload.problems
        if not upload.removed:
            if is_its_own or shared_uploads:
                remove_upload(store, upload)
            else:
                kept.append(upload)
    return kept


def erase(store: Store, key: str, *, unless_changed: Head | None = None) -> None:
    """Remove all that the pipeline made of a conversation."""
    while True:
        head = unless_changed or store.head(key) or Head(key=key)
        # The next version too: its text may have been stored by an upload that is about to lose the race.
        last = head.version + 1
        order = max(now(), head.order)
        tombstone = Head(
            key=key, status="deleted", version=last, erased=last, order=order, revision=head.revision
        )
        if saved := store.save(tombstone):
            return purge(store, saved)
        if unless_changed:
            return None


def purge(store: Store, head: Head) -> None:
    """Remove the records and blobs of every erased version."""
    _drop(store, head, "", head.erased)
    for version in range(1, head.erased + 1):
        store.blobs.clear(layout.folder(head.key, version))
        store.blobs.clear(layout.result(head.key, version))
    if head.status == "deleted" and not head.settled:
        store.save(head.but(settled=True))


def retire(store: Store, head: Head) -> None:
    """Take earlier versions out of listings and trends. Their scores and reviews stay."""
    _drop(store, head, layout.ENTRY, head.version - 1)


def tidy(store: Store, key: str, version: int) -> None:
    """Call after writing for a version, which may have been deleted or superseded meanwhile."""
    if head := store.head(key):
        if version <= head.erased:
            purge(store, head)
        elif version < head.version:
            retire(store, head)


def _drop(store: Store, head: Head, prefix: str, up_to: int) -> None:
    records = store.records.query(layout.group(head.key), prefix)
    doomed = (record for record in records if 0 < (layout.version_of(record.name) or 0) <= up_to)
    for batch in batches(doomed, 5000):
        note_removal(store, batch)
        store.records.delete_all(record.address for record in batch)
