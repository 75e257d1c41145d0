"""Load documents with classes, from class folders or from a table of `file` and `label`."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from docgraph.datasets.class_folders import read_class_folders
from docgraph.datasets.examples import Example, Findings, Splits
from docgraph.datasets.folders import find_table, settle_missing, split_folders, subfolders
from docgraph.datasets.labelled_table import join_rows, share_out
from docgraph.datasets.matching import fold
from docgraph.datasets.splitting import WHOLE, Parts, SplitSettings, Trained, make_splits, only_test
from docgraph.datasets.tables.grid import column_key
from docgraph.datasets.tables.table import read_table
from docgraph.errors import DataError
from docgraph.reading.files import find_documents

LABEL_COLUMNS = ("label", "class")


def load_classification(
    root: Path, split: SplitSettings | Trained, *, missing: list[str] | None = None
) -> Splits:
    """The labelled documents below `root`. No document is opened but to hash it.

    Rows without a file are an error, unless `missing` collects them.
    """
    root = Path(root).expanduser()
    findings = Findings()
    to_train = isinstance(split, SplitSettings)
    folders = split_folders(root, findings, to_train)
    parts = _read_folders(root, folders, findings, to_train)
    settle_missing(findings, missing)
    if isinstance(split, Trained):
        test = only_test(parts, split, findings)
        test = _with_training_names(test, split.names, {"test": root}, findings)
        return Splits([], [], test["test"], findings.unlabelled, findings.notes)

    pool = WHOLE if WHOLE in folders else "train"
    if not parts[pool]:
        raise DataError(
            f"{folders[pool]} has no labelled documents. Sort them into one folder a class, "
            "or add labels.csv with the columns `file` and `label`."
        )
    labels = (example.label or "" for example in parts[pool])
    parts = _with_training_names(parts, labels, folders, findings)
    needed = 1 + (not parts.get("val")) + (pool == WHOLE and split.test_share > 0)
    _check_sizes(parts[pool], folders[pool], needed)

    splits = make_splits(root, parts, split, findings)
    trained = {example.label for example in splits.train}
    for example in parts[pool]:
        if example.label not in trained:
            raise DataError(
                f"The class {example.label!r} ({example.origin}) is left with nothing to train on, "
                "as its files are copies of files in other classes. Remove the wrong copies."
            )
    return splits


def _read_folders(
    root: Path, folders: dict[str, Path], findings: Findings, to_train: bool
) -> Parts:
    tables = {name: find_table(folder) for name, folder in folders.items()}
    if WHOLE not in folders and (shared := find_table(root)):
        if not any(tables.values()):
            return share_out(_read_table(shared, findings), folders, findings)
        findings.notes.append(f"{shared} is not read, as the splits have tables of their own.")
    parts = {}
    for name, folder in folders.items():
        training = name in (WHOLE, "train")
        table = tables[name]
        parts[name] = (
            _read_table(table, findings)
            if table
            else read_class_folders(folder, findings, training and to_train)
        )
        if not training and not parts[name]:
            findings.notes.append(f"{folder} has no labelled documents, and is not used.")
    return parts


def _read_table(path: Path, findings: Findings) -> list[Example]:
    table = read_table(path)
    columns = {column_key(name): name for name in table.columns}
    column = next((columns[key] for key in LABEL_COLUMNS if key in columns), None)
    if column is None:
        raise DataError(
            f"{path} has no `label` column, only {', '.join(table.columns)}. "
            "Add one with each file's class, or use an extraction config for these fields."
        )
    examples = []
    before = len(findings.unlabelled)
    for example in join_rows([table], find_documents([path.parent], plain_text=True), findings):
        labels = example.values.get(column, ())
        if len(set(map(fold, labels))) > 1:
            raise DataError(
                f"{path.parent / example.origin}: {example.source.path.name} has the classes "
                f"{labels[0]!r} and {labels[-1]!r}. Give each document one."
            )
        if labels:
            examples.append(replace(example, values={}, rows={}, label=labels[0]))
        else:
            findings.unlabelled.append(example.source.path)

    classes = {fold(example.label or "") for example in examples}
    if findings.unlabelled[before:] and classes & {fold(f.name) for f in subfolders(path.parent)}:
        findings.notes.append(
            f"{path} gives the classes, and the folders beside it do not. "
            "Add rows for the documents that have none, or remove the table."
        )
    return examples


def _with_training_names(
    parts: Parts, labels: Iterable[str], folders: dict[str, Path], findings: Findings
) -> Parts:
    """Make `Memo` and `memo` one class, under the spelling that training uses most."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        spellings[fold(label)][label] += 1
    names = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}
    findings.notes += [
        f"The classes {' and '.join(map(repr, counts))} are taken as one, {names[key]!r}."
        for key, counts in spellings.items()
        if len(counts) > 1
    ]
    for split, examples in parts.items():
        for example in examples:
            if fold(example.label or "") not in names:
                raise DataError(
                    f"{folders[split]} has the class {example.label!r} ({example.origin}), which "
                    f"training never sees: it has {', '.join(names.values())}. "
                    "Correct the name, or add that class to the training data."
                )
    return {
        split: [replace(example, label=names[fold(example.label or "")]) for example in examples]
        for split, examples in parts.items()
    }


def _check_sizes(examples: list[Example], folder: Path, needed: int) -> None:
    counts = Counter(example.label for example in examples)
    origins = {example.label: example.origin for example in examples}
    if small := [
        f"\n  {label!r} has {count} ({origins[label]})"
        for label, count in counts.items()
        if count < needed
    ]:
        raise DataError(
            f"Some classes in {folder} have too few files to split. Each needs at least {needed}. "
            f"Add files, or remove the class:{''.join(small)}"
        )
