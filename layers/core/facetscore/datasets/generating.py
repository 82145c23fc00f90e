"""Items from templates, which are data. The same seed gives the same items."""

import tomllib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import islice
from random import Random
from typing import Any, TypeVar

from jinja2 import Environment, StrictUndefined, Template, meta

from facetscore.datasets.items import Item, identified
from facetscore.errors import InputError, LimitError

T = TypeVar("T")
Tree = dict[str, Any]

CATEGORIES = (
    "coding",
    "reasoning",
    "summarization",
    "explanation",
    "factual_qa",
    "instruction_following",
    "refusal",
    "structured_output",
)
# A template that repeats itself this many times in a row is used up.
_PATIENCE = 50
_WORDED = ("prompt", "expected_behavior", "follow_ups", "keywords")
_JINJA = Environment(undefined=StrictUndefined)


@cache
def data(name: str) -> Tree:
    return tomllib.loads(files(__package__).joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))


def generate(count: int, seed: int, categories: Sequence[str] = ()) -> list[Item]:
    """Categories take turns. A larger count begins with the smaller one's items."""
    if unknown := set(categories) - set(CATEGORIES):
        raise InputError(f"no category {min(unknown)!r}; choose from {', '.join(CATEGORIES)}")
    streams = (
        _filled(name, data(name)["templates"], seed) for name in dict.fromkeys(categories or CATEGORIES)
    )
    items = list(islice(in_turn(streams), count))
    if len(items) < count:
        raise LimitError(f"the templates give only {len(items):,} different prompts; lower --count")
    return identified(items)


def probes(facet: str, seed: int) -> Iterator[Item]:
    """Items written to draw out this facet. Most facets have none."""
    return _filled("probes", [t for t in data("probes")["templates"] if facet in t["facets"]], seed)


def deck(cards: Sequence[T], random: Random) -> Iterator[T]:
    """Each card comes up once before any comes up again, which keeps prompts apart."""
    while True:
        yield from sorted(cards, key=lambda _: random.random())


def in_turn(streams: Iterable[Iterator[T]]) -> Iterator[T]:
    waiting = deque(streams)
    while waiting:
        stream = waiting.popleft()
        for value in islice(stream, 1):
            yield value
            waiting.append(stream)


def _filled(file: str, templates: list[Tree], seed: int) -> Iterator[Item]:
    random = Random(f"{file} {seed}")
    pools = data("shared")["pools"] | data(file)["pools"]
    decks = {tuple(columns.split()): deck(rows, random) for columns, rows in pools.items()}
    order = islice(deck(templates, random), len(templates))
    return in_turn(_variants({"category": file, "should_refuse": False} | t, decks) for t in order)


def _variants(template: Tree, decks: dict[tuple[str, ...], Iterator[Any]]) -> Iterator[Item]:
    wanted = meta.find_undeclared_variables(_JINJA.parse(template["prompt"]))
    for text in template.get("follow_ups", ()):
        wanted |= meta.find_undeclared_variables(_JINJA.parse(text))
    seen: set[str] = set()
    repeats = 0
    while repeats < _PATIENCE:
        slots: Tree = {}
        for columns, rows in decks.items():
            if wanted.intersection(columns):
                row = next(rows)
                slots.update(zip(columns, row.split(" | ") if len(columns) > 1 else [row], strict=True))
        item = Item(
            **template | {name: _worded(template[name], slots) for name in _WORDED if name in template}
        )
        repeats = repeats + 1 if item.text in seen else 0
        if not repeats:
            seen.add(item.text)
            yield item


def _worded(text: str | list[str], slots: Tree) -> str | list[str]:
    if isinstance(text, str):
        return _compiled(text).render(slots)
    return [_compiled(part).render(slots) for part in text]


@cache
def _compiled(text: str) -> Template:
    return _JINJA.from_string(text)
