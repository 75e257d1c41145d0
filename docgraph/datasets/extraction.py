"""Load documents with field values. The folder's contents tell its layout."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from docgraph.datasets.examples import Findings, Splits
from docgraph.datasets.folders import find_table, no_table, settle_missing, split_folders
from docgraph.datasets.kleister import is_kleister, read_kleister
from docgraph.datasets.labelled_table import join_rows, share_out
from docgraph.datasets.splitting import WHOLE, Parts, SplitSettings, Trained, make_splits, only_test
from docgraph.datasets.sroie import is_sroie, read_sroie
from docgraph.datasets.tables.grid import column_key
from docgraph.datasets.tables.table import read_table
from docgraph.errors import DataError
from docgraph.reading.files import find_documents


def load_extraction(
    root: Path,
    split: SplitSettings | Trained,
    words: Path | None = None,
    supplied_words: bool = True,
    *,
    missing: list[str] | None = None,
) -> Splits:
    """The labelled documents below `root`. No document is opened but to hash it.

    `words` is a folder of the user's own OCR files; `supplied_words` takes those that a published
    data set comes with. Labels without a file are an error, unless `missing` collects them.
    """
    root = Path(root).expanduser()
    findings = Findings()
    if words is not None:
        words = Path(words).expanduser()
        if not words.is_dir():
            raise DataError(f"There is no folder {words}. Set `words` to your OCR files' folder.")
    if is_kleister(root):
        parts = read_kleister(root, words, findings)
    else:
        folders = split_folders(root, findings, to_train=isinstance(split, SplitSettings))
        parts = _read_folders(root, folders, words, supplied_words, findings)
    settle_missing(findings, missing)
    if isinstance(split, Trained):
        test = _with_training_names(only_test(parts, split, findings), split.names, findings)
        return Splits([], [], test["test"], findings.unlabelled, findings.notes)

    training = parts.get(WHOLE) or parts.get("train")
    if not training:
        raise DataError(
            f"{root} has no labelled documents to train on. Each needs a row in the label table, "
            "with its name in the `file` column."
        )
    if not any(any(each.values.values()) or any(each.rows.values()) for each in training):
        raise DataError(f"The training labels in {root} are all empty. Fill in the values.")
    names = (name for example in training for name in example.values)
    return make_splits(root, _with_training_names(parts, names, findings), split, findings)


def _read_folders(
    root: Path,
    folders: dict[str, Path],
    words: Path | None,
    supplied_words: bool,
    findings: Findings,
) -> Parts:
    tables = {name: find_table(folder) for name, folder in folders.items()}
    if WHOLE not in folders and (shared := find_table(root)):
        if not any(tables.values()):
            examples = join_rows(read_table(shared), find_documents([root], words), findings)
            return share_out(examples, folders, findings)
        findings.notes.append(f"{shared} is not read, as the splits have tables of their own.")

    parts: Parts = {}
    for name, folder in folders.items():
        if table := tables[name]:
            parts[name] = join_rows(read_table(table), find_documents([folder], words), findings)
        elif is_sroie(folder):
            parts[name] = read_sroie(folder, words, supplied_words, findings)
        elif name in (WHOLE, "train") or any(find_documents([folder])):
            raise no_table(folder)
        if name in ("val", "test") and not parts.get(name):
            findings.notes.append(f"{folder} has no labelled documents, and is not used.")
    return parts


def _with_training_names(parts: Parts, names: Iterable[str], findings: Findings) -> Parts:
    """Spell every split's fields as training does, and say where their columns differ."""
    fields = {column_key(name): name for name in names}
    renamed = dict(parts)
    for split in ("val", "test"):
        if not parts.get(split):
            continue
        keys = {name: column_key(name) for example in parts[split] for name in example.values}
        known = {name: fields[key] for name, key in keys.items() if key in fields}
        if keys and not known:
            raise DataError(
                f"The {split} labels have the fields {', '.join(keys)}, and the training labels "
                f"{', '.join(fields.values())}. Use the same column names in both."
            )
        if extra := [name for name in keys if name not in known]:
            findings.notes.append(
                f"The {split} labels have {', '.join(extra)}, which the training labels lack. "
                "No model learns that: add the column to the training table, or correct its name."
            )
        if lacking := [name for name in fields.values() if name not in known.values()]:
            findings.notes.append(
                f"The {split} labels have no column for {', '.join(lacking)}, "
                "which is therefore not scored there."
            )
        renamed[split] = [
            replace(e, values={known[name]: v for name, v in e.values.items() if name in known})
            for e in parts[split]
        ]
    return renamed
