import io

import pytest

from facetscore.errors import InputError, NotFoundError
from facetscore.storage.folder import FolderBlobs


def test_bytes_and_streams_are_stored_by_version(store):
    store.blobs.put("a/ünï + code.json", b"old")
    version = store.blobs.put("a/ünï + code.json", io.BytesIO(b"new"))
    with store.blobs.open("a/ünï + code.json", version) as blob:
        assert blob.read() == b"new"


def test_the_first_conditional_put_wins(store):
    assert store.blobs.put("once", b"first", if_absent=True)
    assert store.blobs.put("once", b"second", if_absent=True) is None
    assert store.read("once") == b"first"


def test_what_is_deleted_is_not_found(store):
    version = store.blobs.put("gone", b"text")
    store.blobs.delete("gone", version)
    for asked in (None, version):
        with pytest.raises(NotFoundError):
            store.blobs.open("gone", asked)


def test_clearing_a_prefix_leaves_no_version_and_spares_its_neighbours(store):
    old = store.blobs.put("c/v1/a", b"old")
    for key in ("c/v1/a", "c/v1/deep/b", "c/v10/a"):
        store.blobs.put(key, b"text")
    assert store.blobs.keys("c/v1/") == ["c/v1/a", "c/v1/deep/b"]
    store.blobs.clear("c/v1/")
    store.blobs.clear("c/nothing/")
    assert store.blobs.keys("c/") == ["c/v10/a"]
    with pytest.raises(NotFoundError):
        store.blobs.open("c/v1/a", old)


def test_a_key_cannot_lead_out_of_the_folder(tmp_path):
    with pytest.raises(InputError):
        FolderBlobs(tmp_path / "blobs").put("../outside", b"")
