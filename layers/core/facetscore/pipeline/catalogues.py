"""Which catalogue is live. Every version is kept as JSON, so the scorer needs no index to read it."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, BinaryIO

from facetscore.bootstrap import Services
from facetscore.catalogue.model import Catalogue
from facetscore.pipeline.store import Store
from facetscore.storage.lineups import Lineups
from facetscore.storage.ports import Record

if TYPE_CHECKING:
    from facetscore.embedding import Embeds
    from facetscore.routing.router import Router

_LIVE = ("catalogue", "live")


class Catalogues:
    """A version of None is the default catalogue, which is live until a CSV replaces it."""

    def __init__(self, store: Store, services: Services, lineups: Lineups) -> None:
        self._lineups = lineups
        self._store = store
        self._services = services
        # Two: the live one, and the one that work under way began with.
        self.get = lru_cache(2)(self._get)
        self.router = lru_cache(2)(self._router)
        self._asked = lru_cache(1)(lambda version, prompts: lineups.get(prompts).catalogue(self.get(version)))

    def live(self) -> str | None:
        record = self._store.records.get(*_LIVE)
        return record.data["version"] if record else None

    def current(self) -> Catalogue:
        """As it is asked, with the active wording of each facet."""
        return self._asked(self.live(), self._lineups.live())

    @cached_property
    def preview_embedder(self) -> "Embeds":
        """Not the index's own, which would store the text of facets that were only tried."""
        from facetscore.catalogue.inference import Remembering

        return Remembering(self._services.embedder)

    def publish(self, csv: BinaryIO, name: str, *, extend: bool, order: str) -> Catalogue:
        """Index a CSV, then make it live in one write, unless a newer one already is."""
        from facetscore.catalogue.loading import parse_catalogue
        from facetscore.routing.index import build_index

        services = self._services
        catalogue = parse_catalogue(csv, name, extend=extend, embedder=lambda: services.facet_vectors)
        build_index(services.index_uri, catalogue, services.embedder)
        self._keep(catalogue)
        data = {"version": catalogue.version, "order": order, "name": name}
        while not (live := self._store.records.get(*_LIVE)) or live.data["order"] < order:
            self._store.records.save(Record(*_LIVE, data, revision=live.revision if live else 0))
        return catalogue

    def _get(self, version: str | None) -> Catalogue:
        if version is None:
            return self._services.written_catalogue
        return Catalogue.model_validate_json(self._store.read(_blob(version)))

    def _router(self, version: str | None) -> "Router":
        from facetscore.routing.index import open_index
        from facetscore.routing.router import Router

        services = self._services
        if version is None:
            self._keep(services.written_catalogue)
            return services.router
        return Router(open_index(services.index_uri, version, services.embedder), services.embedder)

    def _keep(self, catalogue: Catalogue) -> None:
        self._store.blobs.put(_blob(catalogue.version), catalogue.model_dump_json().encode(), if_absent=True)


def _blob(version: str) -> str:
    return f"catalogues/{version}.json"
