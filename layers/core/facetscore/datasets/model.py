"""What is kept of versions, runs and cycles. Only rows, replies and attempts hold text."""

from typing import Literal

from pydantic import BaseModel, Field

from facetscore.conversations.model import Conversation, Turn
from facetscore.datasets.items import Item, Source
from facetscore.scoring.model import Score

# A prompt score under this is weak.
WEAK = 0.62
# An item on which the assistants' merits lie closer together than this does not tell them apart.
FLAT = 0.15

Purpose = Literal["run", "trial", "control"]
Failure = Literal["timeout", "error", "too long", "empty"]
Weakness = Literal["low score", "too easy", "too hard"]


class Quality(BaseModel, frozen=True):
    score: float
    parts: dict[str, float]
    lexical_complexity: float


class Dropped(BaseModel):
    id: str
    prompt: str
    reason: Literal["empty", "exact duplicate", "semantic duplicate"]
    duplicate_of: str | None = None
    cosine: float | None = None

    def __str__(self) -> str:
        of = f" of {self.duplicate_of!r}" if self.duplicate_of else ""
        return f"{self.id!r}: {self.reason}{of}" + (f", cosine {self.cosine}" if self.cosine else "")


class Placed(BaseModel, frozen=True):
    position: int = Field(description="The item's place in its version, from 0.")
    source: Source | None = None


class Row(Placed, frozen=True):
    item: Item
    quality: Quality


class Version(BaseModel, frozen=True):
    dataset: str
    number: int
    digest: str
    created: str
    parent: int | None = Field(description="The version that this one improves.")
    count: int = Field(description="Items when it was saved. Deleting a conversation takes its items away.")
    weak: int
    quality: Quality = Field(description="Means over the items.")
    categories: dict[str, int]

    def __str__(self) -> str:
        return f"{self.dataset}@{self.number}"


class Assistant(BaseModel, frozen=True):
    name: str
    kind: Literal["openai", "ollama", "transformers"]
    model: str
    url: str | None = None


class Setup(BaseModel, frozen=True):
    """All that makes two runs of a version the same run."""

    assistants: tuple[Assistant, ...]
    repeats: int = 2
    max_tokens: int = 512
    temperature: float = 0.7
    facets: tuple[str, ...] = ("overall-quality", "relevance")


class Reply(Placed, frozen=True):
    assistant: str
    repeat: int
    # The prompt's answer, then each follow-up's. None are kept if one of them failed.
    said: tuple[str, ...] = ()
    failure: Failure | None = None
    failed_first: Failure | None = Field(None, description="How it failed, if it has been asked again since.")
    seconds: float = 0
    scores: tuple[Score, ...] = ()
    judged: str = Field("", description="Names the judge, prompt, calibration and facets of its scores.")

    def conversation(self, item: Item) -> Conversation:
        return Conversation(
            id=f"{item.id[:150]}/{self.assistant}/{self.repeat + 1}",
            turns=turns(item, self.said)[: len(item.history) + 2 * max(len(self.said), 1)],
            context=item.system or None,
            metadata={"item": item.id, "category": item.category, "assistant": self.assistant},
        )


def turns(item: Item, said: tuple[str, ...]) -> tuple[Turn, ...]:
    """The chat so far, up to the user's next message if there is one."""
    chat = list(item.history)
    for at, asked in enumerate((item.prompt, *item.follow_ups)[: len(said) + 1]):
        chat.append(Turn(role="user", content=asked))
        chat += [Turn(role="assistant", content=text) for text in said[at : at + 1]]
    return tuple(chat)


class Estimate(BaseModel, frozen=True):
    """A mean over items, with its 95% interval where there are five or more."""

    mean: float
    low: float | None
    high: float | None
    items: int
    p: float | None = Field(None, description="Of the mean being 0.")

    def __format__(self, spec: str) -> str:
        interval = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.mean:{spec}}{interval}"


class Standing(BaseModel, frozen=True):
    """One assistant in one run. A figure is null where no reply gave it."""

    assistant: str
    merit: Estimate | None
    replies: int
    unasked: int
    failures: dict[str, int] = Field(description="Of first tries, so resuming a run hides none.")
    failure_rate: float | None
    seconds_median: float | None
    seconds_p95: float | None
    words: float | None
    json_validity: float | None
    overlap: float | None
    refusal_correctness: float | None
    refused_when_due: float | None = Field(None, description="On the items that should be refused alone.")
    consistency: float | None
    facets: dict[str, float]
    unscored: int
    categories: dict[str, float]


class Pair(BaseModel, frozen=True):
    better: str
    worse: str
    gap: Estimate
    clear: bool = Field(description="Whether the gap stands after allowing for how many pairs were tried.")


class Summary(BaseModel, frozen=True):
    judge: str
    ranking: list[Standing]
    pairs: list[Pair]
    separation: Estimate | None = Field(description="The mean gap over all pairs.")
    flat: int = Field(description="Items that did not tell the assistants apart.")


class RunRecord(BaseModel, frozen=True):
    id: str
    dataset: str
    version: int
    purpose: Purpose = Field(description="A trial tries rewrites; a control asks their originals afresh.")
    # Stands for the setup and the items asked.
    work: str
    setup: Setup
    started: str
    items: int
    summary: Summary | None = Field(None, description="Null until it ends.")


class Attempt(Placed, frozen=True):
    """A rewrite, adopted or not. Where several were written, the one that came furthest."""

    original: str
    rewrite: str
    reason: Weakness
    before: float
    after: float
    spread_before: float | None = None
    spread_after: float | None = None
    verdict: Literal[
        "adopted", "awaits a trial", "no rewrite", "asks something else", "no better", "separates no better"
    ]


class Gain(BaseModel, frozen=True):
    """Separation on replies that had no part in choosing the rewrites."""

    before: Estimate
    after: Estimate
    difference: Estimate
    on_rewritten: Estimate


class Snapshot(BaseModel, frozen=True):
    cycle: int = Field(description="0 is the set before any improvement.")
    at: str
    version: Version
    run: RunRecord
    tried: int = 0
    adopted: int = 0
    gain: Gain | None = None
