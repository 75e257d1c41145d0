"""Checks of a classifier's data: which classes there are, and how large."""

from collections import Counter

from docgraph.datasets.checks.findings import Checkup
from docgraph.datasets.data_set import Read
from docgraph.datasets.examples import Splits
from docgraph.document import Document

_FEW = 10


def check_classes(splits: Splits, read: dict[str, list[Read[Document]]], checkup: Checkup) -> None:
    counts = {split: Counter(each.label for _, each, _ in done) for split, done in read.items()}
    classes = sorted({str(example.label) for example in splits.train})
    rows = [[name, *(str(count[name]) for count in counts.values())] for name in classes]
    checkup.add_table([["Class", *counts], *rows])
    train = counts["train"]
    checkup.list_cases(
        "Classes with no readable training file",
        "Mend their files, or remove the class:",
        [name for name in classes if not train[name]],
        stops_fit=True,
    )
    checkup.list_cases(
        "The only class",
        "A model of one class can split files, but not sort them. To sort, add another:",
        classes if len(classes) == 1 else [],
    )
    checkup.list_cases(
        f"Classes with fewer than {_FEW} training documents",
        "They may be learned poorly. Add documents, or merge classes:",
        [f"{name}: {train[name]}" for name in classes if 0 < train[name] < _FEW],
    )
    checkup.list_cases(
        "Classes with no validation document",
        "The best epoch is chosen, and confidence calibrated, without them. Add some:",
        [name for name in classes if not counts["val"][name]],
    )
