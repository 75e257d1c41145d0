"""Load documents with field values. The folder's contents tell its layout."""

from dataclasses import replace
from pathlib import Path

from docgraph.datasets.examples import Example, Findings, Splits
from docgraph.datasets.folders import find_tables, no_table, settle_missing, split_folders
from docgraph.datasets.kleister import is_kleister, read_kleister
from docgraph.datasets.labelled_table import join_rows, share_out
from docgraph.datasets.splitting import WHOLE, Parts, SplitSettings, Trained, make_splits, only_test
from docgraph.datasets.sroie import is_sroie, read_sroie
from docgraph.datasets.tables.grid import column_key
from docgraph.datasets.tables.table_set import RowSettings, TableFiles, read_tables
from docgraph.datasets.training_names import with_training_names
from docgraph.errors import ConfigError, DataError
from docgraph.fields.schema import cell_names
from docgraph.fields.text import fold
from docgraph.reading.files import find_documents


def load_extraction(
    root: Path,
    split: SplitSettings | Trained,
    words: Path | None = None,
    supplied_words: bool = True,
    *,
    missing: list[str] | None = None,
    rows: RowSettings | None = None,
    group_by: str | None = None,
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
    rows = rows or RowSettings()
    if isinstance(split, Trained):
        rows = replace(rows, groups=split.groups, required=False)
    if is_kleister(root):
        parts = read_kleister(root, words, findings)
    else:
        folders = split_folders(root, findings, to_train=isinstance(split, SplitSettings))
        parts = _read_folders(root, folders, words, supplied_words, rows, findings)
    settle_missing(findings, missing)
    if isinstance(split, Trained):
        test = with_training_names(
            only_test(parts, split, findings), split.names, split.groups, findings
        )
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
    groups = cell_names(example.rows for example in training)
    if empty := sorted({name for example in training for name in example.rows} - groups.keys()):
        findings.notes.append(f"No training document has rows of {', '.join(empty)} to learn from.")
    parts = with_training_names(parts, names, groups, findings)
    return make_splits(root, _grouped(parts, group_by) if group_by else parts, split, findings)


def _grouped(parts: Parts, column: str) -> Parts:
    names = {name: None for part in parts.values() for each in part for name in each.values}
    name = next((each for each in names if column_key(each) == column_key(column)), None)
    if name is None:
        raise ConfigError(
            f"data.group_by is {column!r}, but the labels' columns are: {', '.join(names)}."
        )

    def grouped(example: Example) -> Example:
        return replace(example, group=fold(min(example.values.get(name) or [""])) or None)

    return {split: list(map(grouped, examples)) for split, examples in parts.items()}


def _read_folders(
    root: Path,
    folders: dict[str, Path],
    words: Path | None,
    supplied_words: bool,
    rows: RowSettings,
    findings: Findings,
) -> Parts:
    def examples_in(folder: Path, files: TableFiles) -> list[Example]:
        documents = find_documents([folder], words)
        return join_rows(read_tables(files, rows), documents, findings, rows.repeating)

    tables = {name: find_tables(folder, rows.groups) for name, folder in folders.items()}
    if WHOLE not in folders and (shared := find_tables(root, rows.groups)).paths:
        own = [path for files in tables.values() for path in files.paths]
        if not own:
            return share_out(examples_in(root, shared), folders, findings)
        if shared.main and not any(files.main for files in tables.values()):
            raise DataError(
                f"{shared.main} serves all the splits, but {own[0]} only one. Keep the fields' "
                "table and the rows' side by side, above the splits or in each."
            )
        findings.notes += [
            f"{path} is not read, as the splits have tables of their own." for path in shared.paths
        ]

    parts: Parts = {}
    for name, folder in folders.items():
        if tables[name].paths:
            parts[name] = examples_in(folder, tables[name])
        elif is_sroie(folder):
            parts[name] = read_sroie(folder, words, supplied_words, findings)
        elif name in (WHOLE, "train") or any(find_documents([folder])):
            raise no_table(folder)
        if name in ("val", "test") and not parts.get(name):
            findings.notes.append(f"{folder} has no labelled documents, and is not used.")
        if name == "train":
            # The splits that follow may hold the same rows in another form.
            groups = cell_names(example.rows for example in parts[name])
            rows = replace(rows, groups=groups or rows.groups, required=False)
    return parts
