"""A sweep's results by variant: the mean over seeds, and the spread."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple

from docgraph.sweeps.runs import COSTS, RunResult

# Each field or class has a figure of this name.
BY_PART = "f1/"
TITLES = {
    "f1": "F1",
    "micro_f1": "Micro F1",
    "accuracy": "Accuracy",
    "macro_f1": "Macro F1",
    "row_f1": "Row F1",
    "tables_right": "Tables right",
}


class Spread(NamedTuple):
    """`deviation` is the sample standard deviation, which one run doesn't have."""

    mean: float
    deviation: float | None


def _spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    return Spread(fmean(values), stdev(values) if len(values) > 1 else None)


@dataclass(frozen=True)
class Row:
    variant: str
    results: Sequence[RunResult]

    def points(self, figure: str) -> list[float]:
        """The figure of each run that has it, in percent."""
        return [100 * each.figures[figure] for each in self.results if figure in each.figures]

    def figure(self, name: str) -> Spread | None:
        return _spread(self.points(name))

    def cost(self, name: str) -> float | None:
        values = [each.costs[name] for each in self.results if name in each.costs]
        return fmean(values) if values else None

    @property
    def split(self) -> str:
        return self.results[0].split if self.results else ""


class Summary:
    def __init__(
        self, name: str, results: Mapping[str, Sequence[RunResult]], reference: str, seeds: int
    ) -> None:
        """`results` has every variant, with the runs of it that finished. At least one has."""
        self.name, self.seeds = name, seeds
        self.rows = [Row(variant, finished) for variant, finished in results.items()]
        self.reference = Row(reference, results[reference])
        runs = [result for finished in results.values() for result in finished]
        names = _distinct(name for run in runs for name in run.figures)
        self.main = runs[0].main_figure
        self.overall = _distinct([self.main, *(name for name in TITLES if name in names)])
        self.parts = [name for name in names if name.startswith(BY_PART)]
        self.part_kind = "class" if self.main == "accuracy" else "field"
        self.costs = [name for name in COSTS if any(name in run.costs for run in runs)]
        self.splits = _distinct(run.split for run in runs)
        self.most_unread = max(run.unread for run in runs)

    def difference(self, row: Row, figure: str) -> float | None:
        """From the reference's mean, in points. Figures of different splits don't compare."""
        ours, theirs = row.figure(figure), self.reference.figure(figure)
        if ours is None or theirs is None or row.split != self.reference.split:
            return None
        return ours.mean - theirs.mean

    def label(self, row: Row) -> str:
        """The variant's name, and its split where the variants' differ."""
        return f"{row.variant} ({row.split})" if row.split and self.splits[1:] else row.variant


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
