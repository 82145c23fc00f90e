"""The whole loop: run, improve, and measure the improvement on fresh replies."""

from facetscore.datasets.cleaning import clean
from facetscore.datasets.generating import generate
from facetscore.datasets.improving import improve
from facetscore.datasets.intervals import gain
from facetscore.datasets.measures import merits
from facetscore.datasets.model import Gain, RunRecord, Setup, Snapshot, Version
from facetscore.datasets.running import Runner
from facetscore.datasets.saving import save
from facetscore.datasets.shelf import Dataset
from facetscore.errors import JudgeError
from facetscore.pipeline.clock import now


def begin(runner: Runner, count: int, seed: int) -> None:
    """Generate the first version, if there is none."""
    if not runner.dataset.versions():
        embedder = runner.services.embedder
        version = save(runner.dataset, clean(generate(count, seed), embedder).items, embedder)
        runner.say(f"Generated {version}: {version.count:,} of {count:,} items are left after cleaning")


def descends(dataset: Dataset, ancestor: Version) -> bool:
    """Whether the latest version is this one, or was improved from it."""
    version = dataset.version()
    while version.parent and version != ancestor:
        version = dataset.version(version.parent)
    return version == ancestor


def cycle(runner: Runner, setup: Setup) -> Snapshot:
    """One cycle on the latest version. A cycle that was cut short is taken up where it stopped."""
    dataset = runner.dataset
    version = dataset.version()
    is_measured = any(snapshot.version.number == version.number for snapshot in dataset.snapshots())
    is_half_done = version.parent is not None and not is_measured
    first = dataset.version(version.parent) if is_half_done else version
    run = answered(runner.run(first, setup))
    if all(snapshot.run.id != run.id for snapshot in dataset.snapshots()):
        _snapshot(runner, first, run)
    improved, attempts = (
        (version, list(dataset.attempts(first.number))) if is_half_done else improve(runner, first, run)
    )
    if not improved:
        return _snapshot(runner, first, run, tried=len(attempts))
    fresh = answered(runner.run(improved, setup))
    adopted = sum(attempt.verdict == "adopted" for attempt in attempts)
    return _snapshot(
        runner, improved, fresh, len(attempts), adopted, _gain(runner, first, run, improved, fresh)
    )


def answered(run: RunRecord) -> RunRecord:
    if not run.summary or not any(standing.replies for standing in run.summary.ranking):
        raise JudgeError(f"no assistant answered in run {run.id}; mend the causes above, and run this again")
    return run


def _gain(runner: Runner, first: Version, run: RunRecord, improved: Version, fresh: RunRecord) -> Gain | None:
    """The originals are asked again: they were picked for looking flat, so old replies would mislead."""
    earlier, items = {item.id: item for item in runner.items(first).values()}, runner.items(improved)
    originals = {at: earlier[item.id] for at, item in items.items() if earlier.get(item.id, item) != item}
    if not (originals and run.summary and run.summary.separation):
        return None
    control = runner.run(improved, run.setup, purpose="control", items=originals)
    replies, catalogue = runner.dataset.replies, runner.services.catalogue
    return gain(
        merits(items, replies(fresh), catalogue, failed=False),
        {at: {} for at in originals} | merits(originals, replies(control), catalogue, failed=False),
        [standing.assistant for standing in run.summary.ranking],
    )


def _snapshot(
    runner: Runner,
    version: Version,
    run: RunRecord,
    tried: int = 0,
    adopted: int = 0,
    found: Gain | None = None,
) -> Snapshot:
    number = len(runner.dataset.snapshots())
    snapshot = Snapshot(
        cycle=number, at=now(), version=version, run=run, tried=tried, adopted=adopted, gain=found
    )
    runner.dataset.add_snapshot(snapshot)
    return snapshot
