"""The figures of each task. Their states add up over ranks."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.functional.classification import binary_auroc
from torchmetrics.utilities import dim_zero_cat

from docgraph.fields.schema import Group
from docgraph.training.row_judging import right_rows
from docgraph.training.row_targets import RowKey


class Reviewed(NamedTuple):
    """A value, a label, a row or, with no confidence, a whole record of values."""

    confidence: float | None
    right: bool
    review: bool
    is_row: bool = False


def review_figures(rated: Sequence[Reviewed]) -> dict[str, float]:
    """The calibration error over ten bins, the shares that need no review, and their precision."""
    singles = [each for each in rated if each.confidence is not None and not each.is_row]
    figures = {"ece": _calibration_error(singles), **_passed("no_review", singles)}
    if rows := [each for each in rated if each.is_row]:
        figures |= {"row_ece": _calibration_error(rows), **_passed("no_review_rows", rows)}
    records = [each for each in rated if each.confidence is None]
    return figures | (_passed("no_review_documents", records) if records else {})


def _calibration_error(rated: Sequence[Reviewed]) -> float:
    gaps = [0.0] * 10
    for each in rated:
        gaps[min(int((each.confidence or 0) * 10), 9)] += (each.confidence or 0) - each.right
    return sum(map(abs, gaps)) / max(len(rated), 1)


def _passed(name: str, rated: Sequence[Reviewed]) -> dict[str, float]:
    passed = [each.right for each in rated if not each.review]
    share = {f"{name}_share": len(passed) / max(len(rated), 1)}
    return share | ({f"{name}_precision": sum(passed) / len(passed)} if passed else {})


class ValueScores(Metric):
    """Precision, recall and F1 on whole values, by field."""

    full_state_update = False
    counts: Tensor

    def __init__(self, fields: Sequence[str], **options: Any) -> None:
        super().__init__(**options)
        self.fields = list(fields)
        # By field: values that are right, that were given, and that were wanted.
        self.add_state("counts", torch.zeros(len(fields), 3), dist_reduce_fx="sum")

    def update(self, given: Mapping[str, Set[str]], wanted: Mapping[str, Set[str]]) -> None:
        """Count one document. A field that `wanted` lacks is unlabelled there, and isn't judged."""
        for row, name in enumerate(self.fields):
            if name in wanted:
                ours, theirs = given.get(name, set()), wanted[name]
                self.counts[row] += self.counts.new_tensor(
                    [len(ours & theirs), len(ours), len(theirs)]
                )

    def compute(self) -> dict[str, Tensor]:
        """`f1` is the mean over the fields that had any value, given or wanted."""
        rows = {name: row for name, row in zip(self.fields, self.counts, strict=True) if row.any()}
        scores = {
            f"{figure}/{name}": value
            for name, row in rows.items()
            for figure, value in _figures(row).items()
        }
        overall = _figures(self.counts.sum(0))
        macro = sum((scores[f"f1/{name}"] for name in rows), self.counts.new_zeros(()))
        return {
            "f1": macro / max(len(rows), 1),
            "micro_f1": overall.pop("f1"),
            **overall,
            **scores,
        }


class RowScores(Metric):
    """F1 on whole rows and on each column's cells, and the share of tables with no wrong row."""

    full_state_update = False
    counts: Tensor

    def __init__(self, groups: Sequence[Group], **options: Any) -> None:
        super().__init__(**options)
        self.names = ["tables", *(f"row_f1/{group.name}" for group in groups)]
        self.names += [f"cell_f1/{each.name}.{cell.name}" for each in groups for cell in each.cells]
        # For each of those: how many are right, were given, and were wanted.
        self.add_state("counts", torch.zeros(len(self.names), 3), dist_reduce_fx="sum")

    def update(self, group: str, given: Sequence[RowKey], wanted: Sequence[RowKey]) -> None:
        """Count one table, in any order. With no group, nothing."""
        right = sum(match is not None for match in right_rows(given, wanted))
        counts = {f"row_f1/{group}": [right, len(given), len(wanted)]}
        counts["tables"] = [right == len(given) == len(wanted), 1, 1]
        for cell in {name for row in wanted or given for name in row}:
            ours, theirs = (
                Counter(filter(None, (row.get(cell) for row in side))) for side in (given, wanted)
            )
            counts[f"cell_f1/{group}.{cell}"] = [
                (ours & theirs).total(),
                ours.total(),
                theirs.total(),
            ]
        for name, each in counts.items() if group else ():
            self.counts[self.names.index(name)] += self.counts.new_tensor(each)

    def compute(self) -> dict[str, Tensor]:
        """`row_f1` is over the rows of all groups."""
        by_name = dict(zip(self.names, self.counts, strict=True))
        figures = {name: _figures(row)["f1"] for name, row in by_name.items() if row.any()}
        if (tables := figures.pop("tables", None)) is None:
            return {}
        rows = sum(
            (row for name, row in by_name.items() if name.startswith("row_f1/")), 0 * self.counts[0]
        )
        return {"row_f1": _figures(rows)["f1"], "tables_right": tables, **figures}


def _figures(counts: Tensor) -> dict[str, Tensor]:
    right, given, wanted = counts
    return {
        "precision": right / given.clamp(min=1),
        "recall": right / wanted.clamp(min=1),
        "f1": 2 * right / (given + wanted).clamp(min=1),
    }


class ClassScores(Metric):
    """Accuracy, F1 by class, one-against-the-rest AUROC, and the confusion matrix."""

    full_state_update = False
    chances: list[Tensor]
    labels: list[Tensor]
    missed: Tensor

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__()
        self.classes = list(classes)
        self.add_state("chances", [], dist_reduce_fx="cat")
        self.add_state("labels", [], dist_reduce_fx="cat")
        self.add_state("missed", torch.zeros(len(classes)), dist_reduce_fx="sum")

    def update(self, scores: Tensor, labels: Tensor) -> None:
        self.chances.append(scores.softmax(1))
        self.labels.append(labels)

    def miss(self, labels: Sequence[str]) -> None:
        """Count documents that got no label. Every rank calls it, so that none has empty states."""
        none = self.missed.new_zeros(0, len(self.classes))
        self.update(none, none[:, 0].long())
        for label in labels:
            self.missed[self.classes.index(label)] += 1

    def compute(self) -> dict[str, Tensor]:
        """Means are over the classes that occur. The matrix has a row for each true class."""
        chances, labels = dim_zero_cat(self.chances), dim_zero_cat(self.labels)
        count = len(self.classes)
        confusion = (count * labels + chances.argmax(1)).bincount(minlength=count**2)
        confusion = confusion.reshape(count, count)
        right, given, wanted = confusion.diag(), confusion.sum(0), confusion.sum(1) + self.missed
        f1 = {
            f"f1/{name}": 2 * right[index] / (given + wanted)[index]
            for index, name in enumerate(self.classes)
            if given[index] or wanted[index]
        }
        figures = {
            "accuracy": right.sum() / wanted.sum(),
            "macro_f1": torch.stack(list(f1.values())).mean(),
        }
        if len(present := labels.unique()) > 1:
            areas = [binary_auroc(chances[:, each], (labels == each).long()) for each in present]
            figures["auroc"] = torch.stack([torch.as_tensor(area) for area in areas]).mean()
        return figures | f1 | {"confusion": confusion}
