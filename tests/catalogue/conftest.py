import io

import pytest

from facetscore.catalogue.loading import parse_catalogue
from facetscore.embedding import Embedder
from facetscore.routing.vector_store import VectorStore
from facetscore.settings import Settings


@pytest.fixture(scope="package")
def store(home):
    return VectorStore(str(home / "index"), Embedder(Settings().embedder))


@pytest.fixture
def parse(store):
    def parse(text, extend=False):
        return parse_catalogue(io.BytesIO(text.encode()), "mine.csv", extend=extend, embedder=lambda: store)

    return parse
