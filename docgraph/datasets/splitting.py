"""Fill in the splits that a data folder lacks, by a seeded hash of each file's content."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from docgraph.datasets.examples import Example, Findings, Splits, listing
from docgraph.errors import ConfigError, DataError
from docgraph.storage.cache import file_digest

Copies = list[Example]  # files with the same content or group, which must land on one side
Parts = dict[str, list[Example]]  # "train", "val" and "test" as far as given, or WHOLE alone
WHOLE = "all"


@dataclass(frozen=True)
class SplitSettings:
    """How to make the splits that the data folder does not have.

    Args:
        val_share: The share held out for validation when there is no `val` folder.
        test_share: The share held out for testing when there is no `train` folder.
        seed: Chooses which documents are held out.
        train_size: Keep this many labelled documents for training and validation together.
    """

    val_share: float = 0.15
    test_share: float = 0.15
    seed: int = 0
    train_size: int | None = None

    def __post_init__(self) -> None:
        if not (self.val_share > 0 and 0 <= self.test_share < 1 - self.val_share):
            raise ConfigError(
                f"val_share is {self.val_share} and test_share is {self.test_share}. Set val_share "
                "above 0 and test_share to 0 or more, with a sum below 1."
            )
        if self.train_size is not None and self.train_size < 2:
            raise ConfigError(
                f"train_size is {self.train_size}. Set it to 2 or more: "
                "one document to train on and one to validate with."
            )


@dataclass(frozen=True)
class Trained:
    """A model to find test documents for: its fields or classes, and the hashes of what it saw."""

    names: Sequence[str]
    seen: frozenset[str]
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)  # with their cells


def only_test(parts: Parts, model: Trained, findings: Findings) -> Parts:
    """The test folder's documents or, where nothing is split, all that the model has not seen."""
    if WHOLE not in parts:
        return {"test": parts.get("test", [])}
    unseen = [example for example in parts[WHOLE] if _content(example) not in model.seen]
    if seen := len(parts[WHOLE]) - len(unseen):
        findings.notes.append(f"The model learned from {seen} of these documents: not scored.")
    return {"test": unseen}


def make_splits(root: Path, parts: Parts, settings: SplitSettings, findings: Findings) -> Splits:
    """Complete `parts`. Each class is split on its own, and given order is kept."""
    contents = {e.source.path: _content(e) for part in parts.values() for e in part}
    pool = parts.get(WHOLE) or parts["train"]
    classes = _shuffled_classes(pool, contents, settings.seed)
    val, test = parts.get("val", []), parts.get("test", [])
    val_share = settings.val_share
    notes = findings.notes

    if WHOLE in parts and settings.test_share:
        test = _take(classes, settings.test_share, leaving=2)
        val_share /= 1 - settings.test_share
        if not test:
            notes.append(f"{root} has too few documents to set any aside for testing.")
    if settings.train_size is not None:
        if val:
            notes.append("As train_size is set, validation comes out of those documents.")
        train, val = _keep(classes, settings.train_size, settings.val_share)
        if len(train) + len(val) < settings.train_size:
            notes.append(
                f"train_size is {settings.train_size}, but only {len(train) + len(val)} "
                "documents are there to train and validate with. All are used."
            )
    else:
        val = val or _take(classes, val_share, leaving=1)
        train = _flatten(copies for groups in classes for copies in groups)
    if not (train and val) and any(example.group for example in pool):
        raise DataError(f"{root} has only one value in the column of data.group_by. It needs more.")
    if not train or not val:
        raise DataError(
            f"{root} has too few labelled documents. Label at least two that differ: "
            "one to train on and one to validate with. Forty or more are a better start."
        )

    position = {path: index for index, path in enumerate(contents)}
    train, val, test = (
        sorted(part, key=lambda e: position[e.source.path]) for part in (train, val, test)
    )
    splits = Splits(train, val, test, findings.unlabelled, notes)
    splits.notes += _copies_across_splits(splits, contents) + _disagreeing_copies(splits, contents)
    return splits


def _content(example: Example) -> str:
    """A key that copies share. Empty and unreadable files are no copies of each other."""
    path = example.source.path
    try:
        if path.stat().st_size:
            return file_digest(path)
    except OSError:
        pass  # Reading reports the file, with the cause.
    return ascii((example.label, path.name))


def _shuffled_classes(
    examples: list[Example], contents: dict[Path, str], seed: int
) -> list[list[Copies]]:
    by_content: dict[str, Copies] = defaultdict(list)
    for example in examples:
        by_content[example.group or contents[example.source.path]].append(example)
    classes: dict[str, list[Copies]] = defaultdict(list)
    for content in sorted(
        by_content, key=lambda c: hashlib.sha256(f"{seed} {c}".encode()).digest()
    ):
        copies = by_content[content]
        classes[min(example.label or "" for example in copies)].append(copies)
    return [classes[label] for label in sorted(classes)]


def _held_out(count: int, share: float, leaving: int) -> int:
    return max(0, min(max(1, int(count * share + 0.5)), count - leaving))


def _take(classes: list[list[Copies]], share: float, leaving: int) -> list[Example]:
    """Remove the head of each class. A new document moves at most one other across."""
    taken: list[Copies] = []
    for groups in classes:
        count = _held_out(len(groups), share, leaving)
        taken += groups[:count]
        del groups[:count]
    return _flatten(taken)


def _keep(
    classes: list[list[Copies]], size: int, val_share: float
) -> tuple[list[Example], list[Example]]:
    """The first `size` of one fixed queue, so that a larger size only adds to either side."""
    if size < 2 * len(classes):
        raise ConfigError(
            f"train_size is {size}, too few for {len(classes)} classes. "
            f"Set it to {2 * len(classes)} or more."
        )
    queue = []
    for groups in classes:
        for index, copies in enumerate(groups):
            validates = _held_out(index + 1, val_share, 1) > _held_out(index, val_share, 1)
            # Two of each class go first, then the classes in proportion, and mere copies last.
            turn = index - 2 if index < 2 else index / len(groups)
            queue += [(turn + 3 * n, validates, example) for n, example in enumerate(copies)]
    kept = sorted(queue, key=lambda entry: entry[0])[:size]
    return [e for _, val, e in kept if not val], [e for _, val, e in kept if val]


def _flatten(groups: Iterable[Copies]) -> list[Example]:
    return [example for copies in groups for example in copies]


def _copies_across_splits(splits: Splits, contents: dict[Path, str]) -> list[str]:
    sides = {"train": splits.train, "val": splits.val, "test": splits.test}
    notes = []
    for one, other in combinations(sides, 2):
        first = {contents[e.source.path]: e.source.path for e in sides[one]}
        pairs = [
            f"{e.source.path} is a copy of {first[contents[e.source.path]]}"
            for e in sides[other]
            if contents[e.source.path] in first
        ]
        if pairs:
            notes.append(
                f"Copies of one file are in both {one} and {other} ({len(pairs)}), which flatters "
                f"the {other} figures. Remove one of each pair:{listing(pairs)}"
            )
    return notes


def _disagreeing_copies(splits: Splits, contents: dict[Path, str]) -> list[str]:
    first: dict[str, Example] = {}
    pairs = []
    for example in (*splits.train, *splits.val, *splits.test):
        other = first.setdefault(contents[example.source.path], example)
        names = f"{other.source.path} and {example.source.path}"
        if other.label != example.label:
            pairs.append(f"{names} are in two classes, {other.label} and {example.label}")
        elif other is not example and (fields := _differing(example, other)):
            pairs.append(f"{names} differ in {', '.join(fields)}")
    if not pairs:
        return []
    return [
        f"Copies of one file have different labels ({len(pairs)}). "
        f"Keep the right one of each pair:{listing(pairs)}"
    ]


def _differing(one: Example, other: Example) -> list[str]:
    """The fields and groups that both have labels for, but not the same ones."""
    rows = other.sorted_rows()
    return [
        *(name for name, v in one.values.items() if set(v) != set(other.values.get(name, v))),
        *(name for name, each in one.sorted_rows().items() if each != rows.get(name, each)),
    ]
