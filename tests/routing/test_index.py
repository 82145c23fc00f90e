import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import boto3
import numpy as np
import pytest
from moto.server import ThreadedMotoServer

from facetscore.catalogue.loading import builtin_catalogue
from facetscore.catalogue.model import Catalogue
from facetscore.errors import NotFoundError, SetupError
from facetscore.routing.index import build_index, open_index

FIRST = Catalogue(facets=builtin_catalogue().facets[:5])
SECOND = Catalogue(facets=(FIRST.facets[0].model_copy(update={"definition": "New."}), *FIRST.facets[1:4]))


@pytest.fixture(params=["folder", "s3"])
def uri(request, tmp_path, monkeypatch):
    if request.param == "folder":
        yield str(tmp_path / "index")
        return
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    boto3.Session().client("s3").create_bucket(Bucket="index-tests")
    yield f"s3://index-tests/{tmp_path.name}"
    server.stop()


def test_a_new_version_embeds_only_what_changed_and_leaves_the_old_one(uri, services, monkeypatch):
    embedder, embedded = services.embedder, []
    first = build_index(uri, FIRST, embedder)
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    build_index(uri, FIRST, embedder)
    with pytest.raises(NotFoundError):
        open_index(uri, SECOND.version, embedder)
    build_index(uri, SECOND, embedder)

    assert embedded == [f"{FIRST.facets[0].name}: New."]
    old, new = (open_index(uri, catalogue.version, embedder) for catalogue in (FIRST, SECOND))
    assert (old.ids, new.ids) == (list(FIRST.by_id), list(SECOND.by_id))
    assert np.array_equal(old.vectors, first.vectors)
    assert np.array_equal(old.vectors[1:4], new.vectors[1:])


def test_builders_that_race_leave_one_whole_table(uri, services):
    embedder = services.embedder
    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(lambda _: build_index(uri, FIRST, embedder), range(4)))
    assert all(index.ids == list(FIRST.by_id) for index in [*built, open_index(uri, FIRST.version, embedder)])


def test_a_warm_start_does_not_import_lancedb(services):
    version = services.router.index.version
    code = (
        "import sys; from facetscore.cli.options import services;"
        "print(services().router.index.version, 'lancedb' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [version, "False"]


def test_an_unusable_folder_names_the_fix(tmp_path, services):
    (tmp_path / "file").touch()
    with pytest.raises(SetupError, match="FACETSCORE_INDEX_URI"):
        build_index(str(tmp_path / "file" / "index"), FIRST, services.embedder)
