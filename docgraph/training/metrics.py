"""The figures of each task. Their states add up over ranks."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.functional.classification import binary_auroc, multiclass_confusion_matrix
from torchmetrics.utilities import dim_zero_cat


class Reviewed(NamedTuple):
    """A value, a label or, with no confidence, a whole record of values."""

    confidence: float | None
    right: bool
    review: bool


def review_figures(rated: Sequence[Reviewed]) -> dict[str, float]:
    """The calibration error over ten bins, the shares that need no review, and their precision."""
    gaps, singles = [0.0] * 10, [each for each in rated if each.confidence is not None]
    for confidence, right, _ in singles:
        gaps[min(int((confidence or 0) * 10), 9)] += (confidence or 0) - right
    figures = {"ece": sum(map(abs, gaps)) / max(len(singles), 1), **_passed("no_review", singles)}
    records = [each for each in rated if each.confidence is None]
    return figures | (_passed("no_review_documents", records) if records else {})


def _passed(name: str, rated: Sequence[Reviewed]) -> dict[str, float]:
    passed = [each.right for each in rated if not each.review]
    share = {f"{name}_share": len(passed) / max(len(rated), 1)}
    return share | ({f"{name}_precision": sum(passed) / len(passed)} if passed else {})


class ValueScores(Metric):
    """Precision, recall and F1 on whole values, by field."""

    full_state_update = False
    counts: Tensor

    def __init__(self, fields: Sequence[str]) -> None:
        super().__init__()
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
        confusion = multiclass_confusion_matrix(chances.argmax(1), labels, len(self.classes))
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
