"""The one place that picks the judge, embedder, catalogue and index. Each is made on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from facetscore.catalogue.model import Catalogue
from facetscore.settings import Settings

if TYPE_CHECKING:
    from facetscore.embedding import Embedder
    from facetscore.judging.port import Judge
    from facetscore.routing.router import Router
    from facetscore.routing.vector_store import VectorStore
    from facetscore.scoring.scorer import Scorer


class Services:
    def __init__(self, settings: Settings, judge: "Judge | None" = None) -> None:
        self.settings = settings
        if judge is not None:
            self.judge = judge

    @cached_property
    def embedder(self) -> "Embedder":
        from facetscore.embedding import Embedder

        return Embedder(self.settings.embedder)

    @cached_property
    def facet_vectors(self) -> "VectorStore":
        from facetscore.routing.vector_store import VectorStore

        return VectorStore(self.index_uri, self.embedder)

    @cached_property
    def catalogue(self) -> Catalogue:
        from facetscore.catalogue.loading import load_catalogue

        return load_catalogue(self.settings.facets, self.settings.add_facets, lambda: self.facet_vectors)

    @property
    def index_uri(self) -> str:
        return self.settings.index_uri or str(self.settings.home / "index")

    @cached_property
    def router(self) -> "Router":
        from facetscore.routing.index import build_index
        from facetscore.routing.router import Router

        return Router(build_index(self.index_uri, self.catalogue, self.embedder), self.embedder)

    @cached_property
    def judge(self) -> "Judge":
        from facetscore.judging.choice import make_judge

        return make_judge(self.settings)

    @property
    def batch_size(self) -> int:
        """Enough turns to keep the judge busy, and few enough that an interrupted run loses little."""
        return 8 if self.settings.judge == "transformers" else 4 * self.settings.judge_concurrency

    @cached_property
    def scorer(self) -> "Scorer":
        from facetscore.scoring.cache import AnswerCache
        from facetscore.scoring.calibration_files import load_calibration
        from facetscore.scoring.examiner import Examiner
        from facetscore.scoring.scorer import Scorer

        cache = AnswerCache(self.settings.home / "cache.sqlite") if self.settings.cache else None
        return Scorer(Examiner(self.judge, cache), load_calibration(self.settings, self.judge.model))
