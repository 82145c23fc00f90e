"""Settings: flags, then `FACETSCORE_*` variables, then `facetscore.toml` in the working folder."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from facetscore.errors import SetupError

Explain = Literal["none", "notable", "all"]
Precision = Literal["auto", "int8", "bfloat16", "float16", "float32"]
TopK = NonNegativeInt | Literal["all"]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FACETSCORE_", env_ignore_empty=True, toml_file="facetscore.toml", frozen=True
    )

    home: Path = Field(default_factory=lambda: Path("~/.facetscore").expanduser())
    cache: bool = True

    judge: Literal["transformers", "vllm", "ollama", "llamacpp"] = "transformers"
    judge_url: str | None = None
    judge_model: str | None = None
    judge_api_key: SecretStr | None = None
    judge_concurrency: PositiveInt = 8
    judge_timeout: PositiveFloat = 300
    judge_retries: NonNegativeInt = 4
    judge_precision: Precision = "auto"
    judge_context: PositiveInt = 8192
    judge_samples: PositiveInt = 5
    judge_sample_temperature: PositiveFloat = 0.7
    calibration: Path | None = None
    explain: Explain = "notable"

    # An OpenAI-compatible endpoint that audits the judge and proposes prompts. Unset, the judge does both.
    auditor_url: str | None = None
    auditor_model: str | None = None
    auditor_api_key: SecretStr | None = None
    auditor_timeout: PositiveFloat = 120

    facets: Path | None = None
    add_facets: Path | None = None
    embedder: str = "Xenova/all-MiniLM-L6-v2"
    index_uri: str | None = None
    top_k: TopK = 40

    speakers: str | None = None
    columns: str | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**flags: Any) -> Settings:
    """Read the settings. A flag of None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"facetscore.toml: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise SetupError(
            f"setting {name}: {cause} (check its flag, FACETSCORE_{name.upper()} and facetscore.toml)"
        ) from None
