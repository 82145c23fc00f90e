"""What every judge offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class Prompt(NamedTuple):
    """A chat for the judge to continue, ordered from most shared to least so that prefixes are reused."""

    preamble: tuple[Message, ...]
    # The last user message.
    text: str
    # The beginning of the judge's reply.
    lead: str = ""


@dataclass(frozen=True, slots=True)
class Readout:
    """Each label's probability of being the next token. They sum to less than 1 if others were likely."""

    probabilities: tuple[float, ...]
    method: Literal["probabilities", "self-consistency"] = "probabilities"


class PromptTooLongError(Exception):
    """A prompt does not fit the judge's context. The caller can show less and ask again."""


class Judge(Protocol):
    """Methods raise JudgeError, JudgeUnavailableError or PromptTooLongError, and never guess an answer."""

    @property
    def model(self) -> str:
        """The model's name, as recorded on each score."""

    @property
    def identity(self) -> str:
        """Differs between any two judges whose answers may differ. Part of every cache key."""

    def read(self, prompts: Sequence[Prompt], labels: Sequence[str]) -> list[Readout]: ...

    def write(
        self, prompts: Sequence[Prompt], max_tokens: int, *, stop: str | None = None, temperature: float = 0
    ) -> list[str]:
        """What follows each lead, up to `stop`. Empty where the judge wrote nothing."""
