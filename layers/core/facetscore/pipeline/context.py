"""What a use case is given: the store, the models and the settings."""

from datetime import datetime
from functools import lru_cache

from pydantic import Field, NonNegativeInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from facetscore.bootstrap import Services
from facetscore.pipeline.catalogues import Catalogues
from facetscore.pipeline.head import Head
from facetscore.pipeline.jobs import FileJob
from facetscore.pipeline.store import Store
from facetscore.reporting.rules import Rule
from facetscore.scoring.excerpt import Excerpt, excerpts
from facetscore.scoring.scorer import Scorer
from facetscore.storage.lineups import Lineups


class PipelineSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FACETSCORE_", env_ignore_empty=True, frozen=True)

    jobs_per_message: int = Field(default=200, ge=1, le=1000)
    sample_percent: float = Field(default=100, ge=0, le=100)
    alert_rules: str = ""
    # 0 keeps everything.
    retention_days: NonNegativeInt = 0


class Pipeline:
    def __init__(self, store: Store, services: Services, settings: PipelineSettings | None = None) -> None:
        self.store = store
        self.services = services
        self.settings = settings or PipelineSettings()
        self.lineups = Lineups(store.records)
        self.catalogues = Catalogues(store, services, self.lineups)
        # For each lineup's id. A conversation keeps the prompts that it arrived under.
        self.scorer = lru_cache(4)(self._scorer)
        self.rules = Rule.parse_all(self.settings.alert_rules)
        self._last_read: tuple[str, list[tuple[Excerpt, datetime | None]]] = ("", [])

    def notice(self, file: FileJob) -> None:
        """Call after storing a file to be read. A bucket announces its own."""

    def _scorer(self, prompts: str | None) -> Scorer:
        return self.services.scorer_for(self.lineups.get(prompts))

    def turns(self, head: Head) -> list[tuple[Excerpt, datetime | None]]:
        """Each turn's excerpt and time. A conversation's jobs arrive together, so the last is kept."""
        name, turns = self._last_read
        if name != head.key + head.digest:
            conversation = self.store.conversation(head)
            turns = list(zip(excerpts(conversation), (t.timestamp for t in conversation.turns), strict=True))
            self._last_read = head.key + head.digest, turns
        return turns
