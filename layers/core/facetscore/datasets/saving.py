"""Making a version."""

from collections import Counter
from collections.abc import Sequence

from facetscore.datasets.items import Item
from facetscore.datasets.model import WEAK, Row, Version
from facetscore.datasets.quality import Grader, mean_quality
from facetscore.datasets.rows import named
from facetscore.datasets.shelf import Dataset
from facetscore.digest import digest
from facetscore.embedding import Embeds
from facetscore.errors import InputError
from facetscore.pipeline.clock import now
from facetscore.pipeline.store import Store
from facetscore.storage.batches import batches

# So that a version's record stays small, however the items are labelled.
_CATEGORIES = 100


def save(dataset: Dataset, items: Sequence[Item], embedder: Embeds, parent: int | None = None) -> Version:
    """The next version; or the latest, if it holds these very items."""
    items = [item for item in items if _may_keep(dataset.store, item)]
    if not items:
        raise InputError("there are no prompts to save")
    name = _digest(items)
    versions = dataset.versions()
    if versions and versions[-1].digest == name:
        return versions[-1]
    qualities = list(Grader(items, embedder).scores())
    rows = (
        Row(position=at, source=item.source, item=item, quality=quality)
        for at, (item, quality) in enumerate(zip(items, qualities, strict=True))
    )
    if all(version.digest != name for version in versions):
        for batch in batches(rows, 1000):
            dataset.rows(name).put({named(row.position): row for row in batch})
    version = Version(
        dataset=dataset.name,
        number=len(versions) + 1,
        digest=name,
        created=now(),
        parent=parent,
        count=len(items),
        weak=sum(quality.score < WEAK for quality in qualities),
        quality=mean_quality(qualities),
        categories=dict(Counter(item.category for item in items).most_common(_CATEGORIES)),
    )
    while not dataset.add_version(version):
        version = version.model_copy(update={"number": version.number + 1})
    return version


def version_holding(dataset: Dataset, items: Sequence[Item]) -> Version | None:
    name = _digest([item for item in items if _may_keep(dataset.store, item)])
    return next((version for version in reversed(dataset.versions()) if version.digest == name), None)


def _digest(items: Sequence[Item]) -> str:
    return digest([item.row() for item in items], length=16)


def _may_keep(store: Store, item: Item) -> bool:
    """An exported item must not bring a deleted conversation's text back."""
    if not item.source:
        return True
    head = store.head(item.source.key)
    if not head or item.source.version > head.version:
        raise InputError(
            f"item {item.id} came from a conversation in another store, whose deletion could not reach it "
            "here; use that store, or remove the item's `source`"
        )
    return item.source.version > head.erased
