"""How much evidence a change of prompt takes."""

from typing import Any, Literal

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from facetscore.errors import SetupError

# On the scale of 1 to 5.
MARGIN, DROP = 0.3, 0.5
FEWEST_PAIRS = 20
# Shared among all the prompts that one evaluation watches.
ROLLBACK_ALPHA = 0.01
GENERATIONS = 5


class Policy(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="FACETSCORE_PROMPTS_", env_ignore_empty=True, frozen=True)

    sample: int = Field(default=20, ge=1, le=200)
    days: int = Field(default=7, ge=1, le=3650)
    pairs: int = Field(default=40, ge=FEWEST_PAIRS, le=1000)
    candidates: int = Field(default=5, ge=1, le=20)
    alpha: float = Field(default=0.025, gt=0, le=0.1)
    # How far the daily run goes.
    schedule: Literal["off", "evaluate", "optimize", "promote"] = "evaluate"


def load_policy(**flags: Any) -> Policy:
    """A flag of None was not given."""
    try:
        return Policy(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        raise SetupError(
            f"{name}: {problem['msg']} (check its flag and FACETSCORE_PROMPTS_{name.upper()})"
        ) from None
