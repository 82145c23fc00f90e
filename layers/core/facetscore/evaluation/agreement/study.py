"""One evaluation: labelled files, the cases chosen from them, and the figures for their items."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from facetscore.bootstrap import Services
from facetscore.errors import InputError
from facetscore.evaluation.agreement.cases import Selection
from facetscore.evaluation.agreement.items import Item, judged, replayed
from facetscore.evaluation.agreement.report import Summary, versions
from facetscore.evaluation.agreement.summary import summarise
from facetscore.evaluation.agreement.usual import usual_levels
from facetscore.evaluation.labelled import read_labelled

GOLDEN = Path(__file__).parents[1] / "data" / "golden.jsonl"


class Study:
    def __init__(
        self, services: Services, paths: Sequence[Path], selection: Selection, replay: Path | None
    ) -> None:
        self.services, self.selection, self.replay = services, selection, replay
        self.sets = [read_labelled(file) for path in paths or [GOLDEN] for file in _files(path)]
        if len({source.name for source in self.sets}) < len(self.sets):
            raise InputError("two labelled files have the same name, which names their figures; rename one")
        catalogue = services.catalogue
        self.cases = [case for source in self.sets for case in selection.cases(source, catalogue)]
        self.skipped = sorted(
            {n for s in self.sets for n in s.labels if not selection.facet_of(n, catalogue)}
        )
        self.credits = {source.name: source.credit for source in self.sets if source.credit}
        if not self.cases:
            unknown = f"no facet is named {', '.join(self.skipped)}; " if self.skipped else ""
            raise InputError(f"no labels to test: {unknown}check --map LABEL=FACET, --only and --part")

    def items(self) -> Iterator[Item]:
        return (
            replayed(self.services, self.cases, self.replay)
            if self.replay
            else judged(self.services, self.cases)
        )

    def beside_the_usual_way(self, items: Sequence[Item]) -> Iterator[Item]:
        excerpts = {(case.source.name, case.row.id): case.row.excerpt for case in self.cases}
        # Facet by facet, so that the usual way's shared rubric is cached too.
        items, size = sorted(items, key=lambda item: item.score.facet), 4 * self.services.batch_size
        for batch in (items[at : at + size] for at in range(0, len(items), size)):
            asked = [
                (excerpts[item.set, item.id], self.services.catalogue[item.score.facet]) for item in batch
            ]
            for item, level in zip(batch, usual_levels(self.services.judge, asked), strict=True):
                yield item.model_copy(update={"usual": level})

    def summary(self, items: Sequence[Item]) -> Summary:
        per_set = [(source, [item for item in items if item.set == source.name]) for source in self.sets]
        return Summary(
            versions=versions(items, None if self.replay else self.services.judge),
            part=self.selection.part,
            credits=self.credits,
            skipped=self.skipped,
            labels=[row for source, own in per_set if own for row in summarise(source, own)],
        )


def _files(path: Path) -> list[Path]:
    return (
        sorted(p for p in path.iterdir() if p.suffix in (".jsonl", ".csv", ".tsv"))
        if path.is_dir()
        else [path]
    )
