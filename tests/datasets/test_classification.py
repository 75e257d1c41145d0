from collections import Counter

import pytest

from docgraph.datasets.classification import load_classification
from docgraph.datasets.splitting import SplitSettings
from docgraph.errors import DataError

SPLIT = SplitSettings()


def files(folder, count):
    return [f"{folder}/{number}.pdf" for number in range(count)]


def classes(examples):
    return Counter(example.label for example in examples)


def test_class_folders_with_stray_loose_nested_and_empty_files(write):
    stray = ["train/.DS_Store", "train/memo/Thumbs.db", "train/__MACOSX/memo/._0.pdf"]
    root = write(
        *files("train/memo", 2),
        *files("train/bill/2024", 3),
        *stray,
        "train/loose.pdf",
        "test/Memo/a.txt",
        **{"train/memo/blank.txt": "", "train/bill/empty.pdf": ""},
    )
    splits = load_classification(root, SPLIT)
    assert classes(splits.train) == {"memo": 2, "bill": 3}
    assert classes(splits.val) == {"memo": 1, "bill": 1}
    assert classes(splits.test) == {"memo": 1}
    assert splits.unlabelled == [root / "train/loose.pdf"]
    assert splits.notes == []


def test_unequal_classes_are_each_in_every_split(write):
    splits = load_classification(write(*files("memo", 100), *files("bill", 3)), SPLIT)
    assert classes(splits.train) == {"memo": 70, "bill": 1}
    assert classes(splits.val) == classes(splits.test) == {"memo": 15, "bill": 1}


def test_a_table_of_files_and_labels(write):
    labels = ["memo", "memo", "Memo ", "007", "007", "007", ""]
    table = "File;Label;confidence\n" + "".join(f"{n};{x};0.9\n" for n, x in enumerate(labels))
    root = write(*files("scans", 8), **{"labels.csv": table})
    splits = load_classification(root, SPLIT)
    assert classes(splits.train + splits.val + splits.test) == {"memo": 3, "007": 3}
    assert sorted(path.name for path in splits.unlabelled) == ["6.pdf", "7.pdf"]
    assert "taken as one" in splits.notes[0]

    write(**{"labels.csv": table + "gone.pdf;memo;\n"})
    missing = []
    load_classification(root, SPLIT, missing=missing)
    assert "row 9: there is no document 'gone.pdf'" in missing[0]

    write(**{"labels.csv": table + "0.pdf;007;\n"})
    with pytest.raises(DataError, match=r"rows 2, 9: 0\.pdf has the classes 'memo' and '007'"):
        load_classification(root, SPLIT)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.pdf"], "one folder a class"),
        (files("train/memo", 5) + files("train/bill", 1), "at least 2(?s:.*)train/bill"),
        (files("memo", 5) + files("bill", 2), "at least 3(?s:.*)bill"),
        ([*files("memo", 5), "bill/.DS_Store"], "bill has no documents"),
        ([*files("train/a", 2), *files("train/b", 2), "test/c/1.pdf"], "test/c.*never sees"),
    ],
)
def test_folders_that_cannot_be_used(write, names, message):
    with pytest.raises(DataError, match=message):
        load_classification(write(*names), SPLIT)


def test_a_single_class_is_enough_to_split(write):
    splits = load_classification(write(*files("train/memo", 5)), SPLIT)
    assert [each.label for each in splits.train + splits.val] == ["memo"] * 5


def test_copies_in_two_classes_or_two_splits_get_a_warning(write):
    copies = {"train/bill/copy.pdf": "train/memo/0.pdf", "test/bill/copy.pdf": "train/bill/1.pdf"}
    root = write(*files("train/memo", 4), *files("train/bill", 4), "val/memo/a.pdf", **copies)
    across, between = load_classification(root, SPLIT).notes
    assert "both train and test" in across and "train/bill/1.pdf" in across
    assert "two classes" in between and "train/memo/0.pdf" in between
