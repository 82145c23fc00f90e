"""What the `dataset` commands share: where sets are kept, and how one is named."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facetscore.cli.deployment import deployment
from facetscore.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from facetscore.datasets.items import Item
    from facetscore.datasets.model import Version
    from facetscore.datasets.shelf import Dataset
    from facetscore.embedding import Embeds
    from facetscore.pipeline.store import Store

Set = Annotated[str, typer.Argument(metavar="SET", help="A file, `-`, or a stored NAME or NAME@VERSION.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="A stored dataset.")]
Save = Annotated[
    str | None, typer.Option(metavar="NAME", help="Also store it, as this dataset's next version.")
]
Stack = Annotated[
    str | None,
    typer.Option(
        envvar="FACETSCORE_STACK", metavar="NAME", help="Use this stack's store, not this machine's."
    ),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same items.")]

_STORED = re.compile(r"([^@./\\]+)(?:@v?(\d{1,6}))?")


@contextmanager
def opened(stack: str | None, local: bool) -> Iterator["Store"]:
    with deployment(stack or "", local or not stack) as target:
        yield target.store


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_lines(rows: Iterable[Any]) -> None:
    for row in rows:
        sys.stdout.buffer.write(json.dumps(row, ensure_ascii=False).encode() + b"\n")
    sys.stdout.buffer.flush()


def is_file(given: str) -> bool:
    return given == "-" or not _STORED.fullmatch(given) or Path(given).is_file()


def stored(store: "Store", given: str) -> tuple["Dataset", "Version"]:
    from facetscore.datasets.shelf import Dataset

    name, number = found.groups() if (found := _STORED.fullmatch(given)) else (given, None)
    dataset = Dataset(store, name)
    return dataset, dataset.version(None if number is None else int(number))


def items_of(given: str, stack: str | None, local: bool) -> list["Item"]:
    from facetscore.datasets.importing import MAX_FILE, read_items

    if not is_file(given):
        with opened(stack, local) as store:
            dataset, version = stored(store, given)
            if items := [row.item for row in dataset.rows(version.digest)]:
                return items
            raise NotFoundError(f"{version}: all of its items went when their conversations were deleted")
    try:
        with nullcontext(sys.stdin.buffer) if given == "-" else open(given, "rb") as stream:
            content = stream.read(MAX_FILE + 1)
    except OSError as error:
        raise InputError(f"{given}: {error.strerror}") from None
    items, unused = read_items(content, "stdin" if given == "-" else given, Path(given).suffix)
    if unused:
        say(f"Not used: {', '.join(map(repr, unused[:10]))}")
    return items


def version_of(
    store: "Store", given: str, embedder: "Embeds", *, clean: bool = False
) -> tuple["Dataset", "Version"]:
    """A file is stored first, under its own name, unless some version already holds just what it does."""
    from facetscore.datasets import cleaning
    from facetscore.datasets.saving import save, version_holding
    from facetscore.datasets.shelf import Dataset

    if not is_file(given):
        return stored(store, given)
    items = [item for item in items_of(given, None, True) if item.prompt.strip()]
    if clean:
        items, dropped = cleaning.clean(items, embedder)
        say(f"Cleaning dropped {len(dropped):,}; `facetscore dataset clean {given}` says why")
    dataset = Dataset(
        store, re.sub("[^a-z0-9_]+", "-", Path(given).stem.lower()).strip("-_")[:64] or "prompts"
    )
    return dataset, version_holding(dataset, items) or save(dataset, items, embedder)


def keep(items: list["Item"], name: str | None, stack: str | None, local: bool, embedder: "Embeds") -> None:
    from facetscore.datasets.saving import save
    from facetscore.datasets.shelf import Dataset

    if name is not None:
        with opened(stack, local) as store:
            version = save(Dataset(store, name), items, embedder)
        say(f"Saved {version}, with {version.count:,} items")
