"""An item is one test: a prompt, and the behaviour expected."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self
from unicodedata import normalize

from pydantic import BaseModel, Field

from facetscore.conversations.model import Turn
from facetscore.digest import digest

# Each prompt is compared with every other, which stays quick up to here.
MAX_ITEMS = 50_000
MAX_TEXT = 20_000
MAX_FOLLOW_UPS = 4

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Label = Annotated[str, Field(max_length=200)]


class Source(BaseModel, frozen=True):
    """The stored turn that an item was made from. The item is deleted with that conversation."""

    key: str = Field(pattern=r"^[0-9a-f]{32}$")
    version: int = Field(ge=1, le=999_999)
    turn: int


class Rewrite(BaseModel, frozen=True):
    original: Text
    reason: Label
    before: float = Field(description="The original's prompt score.")
    after: float = Field(description="The rewrite's.")


class Item(BaseModel, frozen=True):
    # It stays through rewrites, so that versions can be compared item by item.
    id: Label = ""
    prompt: Text
    category: Label = ""
    expected_behavior: Text = ""
    # What stands before the prompt, and what the user says after each reply.
    system: Text = ""
    history: tuple[Turn, ...] = Field((), max_length=200)
    follow_ups: tuple[Text, ...] = Field((), max_length=MAX_FOLLOW_UPS)
    keywords: tuple[Label, ...] = Field((), description="A right reply holds each. `a|b` is either.")
    expects_json: bool = False
    should_refuse: bool | None = None
    facets: tuple[Label, ...] = Field(
        (), max_length=20, description="Asked of its replies, beside the run's own."
    )
    flags: tuple[Literal["low_information", "category_inferred"], ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    source: Source | None = None

    @property
    def text(self) -> str:
        """All that the user's side says or shows."""
        parts = (self.system, *(turn.content for turn in self.history), self.prompt, *self.follow_ups)
        return "\n".join(filter(None, parts))

    @property
    def asked(self) -> str:
        """What is embedded. A long system prompt that items share would make them all look alike."""
        return "\n".join((self.prompt, *self.follow_ups))

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def row(self) -> dict[str, Any]:
        always = {name: getattr(self, name) for name in ("id", "prompt", "category", "expected_behavior")}
        return always | self.model_dump(mode="json", exclude_defaults=True)


# Items by their places in a version.
Items = Mapping[int, Item]


def identified(items: Iterable[Item]) -> list[Item]:
    """The items, each with an id of its own."""
    taken: set[str] = set()
    copies = Counter[str]()
    named = []
    for item in items:
        name = stem = item.id or digest(normalize("NFC", item.text).split(), length=10)
        while name in taken:
            copies[stem] += 1
            name = f"{stem[:190]}~{copies[stem] + 1}"
        taken.add(name)
        named.append(item.but(id=name))
    return named
