"""The one place that picks the judge, embedder, catalogue, index and prompts. Each is made on first use."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from facetscore.catalogue.model import Catalogue
from facetscore.errors import SetupError
from facetscore.settings import Settings

if TYPE_CHECKING:
    from facetscore.embedding import Embedder
    from facetscore.judging.port import Judge
    from facetscore.routing.router import Router
    from facetscore.routing.vector_store import VectorStore
    from facetscore.scoring.calibration import Calibration
    from facetscore.scoring.examiner import Examiner
    from facetscore.scoring.lineup import Lineup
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
    def lineup(self) -> "Lineup":
        """The prompts that are active on this machine."""
        from facetscore.storage.lineups import local_lineup

        return local_lineup(self.settings.home)

    def refresh(self) -> None:
        """Take up any change of prompts, in a process that lives long."""
        if (old := vars(self).pop("lineup", None)) and old.id != self.lineup.id:
            for name in ("catalogue", "scorer"):
                vars(self).pop(name, None)

    @cached_property
    def catalogue(self) -> Catalogue:
        """As it is asked, with the active wording of each facet."""
        return self.lineup.catalogue(self.written_catalogue)

    @cached_property
    def written_catalogue(self) -> Catalogue:
        from facetscore.catalogue.loading import load_catalogue

        return load_catalogue(self.settings.facets, self.settings.add_facets, lambda: self.facet_vectors)

    @property
    def index_uri(self) -> str:
        return self.settings.index_uri or str(self.settings.home / "index")

    @cached_property
    def router(self) -> "Router":
        from facetscore.routing.index import build_index
        from facetscore.routing.router import Router

        return Router(build_index(self.index_uri, self.written_catalogue, self.embedder), self.embedder)

    @cached_property
    def judge(self) -> "Judge":
        from facetscore.judging.choice import make_judge

        return make_judge(self.settings)

    @property
    def batch_size(self) -> int:
        """Enough turns to keep the judge busy, and few enough that an interrupted run loses little."""
        return 8 if self.settings.judge == "transformers" else 4 * self.settings.judge_concurrency

    @cached_property
    def examiner(self) -> "Examiner":
        from facetscore.scoring.cache import AnswerCache
        from facetscore.scoring.examiner import Examiner

        cache = AnswerCache(self.settings.home / "cache.sqlite") if self.settings.cache else None
        return Examiner(self.judge, cache)

    @cached_property
    def scorer(self) -> "Scorer":
        return self.scorer_for(self.lineup)

    def scorer_for(self, lineup: "Lineup") -> "Scorer":
        from facetscore.scoring.lineup import LineupScorer
        from facetscore.scoring.scorer import Scorer

        calibration = self.calibration(self.judge.model, lineup)
        if not lineup.prompts:
            return Scorer(self.examiner, calibration)
        return LineupScorer(self.examiner, calibration, lineup)

    def calibration(self, model: str, lineup: "Lineup | None" = None) -> "Calibration":
        """A model's calibration under some prompts, by default the active ones."""
        from facetscore.scoring.calibration import Calibration, Grading
        from facetscore.scoring.calibration_files import load_calibration
        from facetscore.scoring.prompts import STANDARD

        lineup = lineup or self.lineup
        wording = lineup.wording
        if wording.version == STANDARD.version:
            return lineup.calibration(load_calibration(self.settings, model))
        found = Calibration(model=model, prompt=wording.version)
        # A named file is for one wording, and a promotion must not stop all scoring.
        with suppress(SetupError):
            found = load_calibration(self.settings, model, wording)
        found = lineup.calibration(found)
        if "grade" in lineup.prompts and not found.kinds:
            # Guidance on grading moves no Yes or No, so their curves still hold.
            plain = self.calibration(model, lineup.having("grade", None))
            return plain.revised(
                prompt=wording.version, grading=Grading(), facets=plain.facets | found.facets
            )
        return found
