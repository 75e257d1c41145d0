"""What lies in a data folder: its splits, and its label tables."""

import logging
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from docgraph.datasets.examples import Findings, listing
from docgraph.datasets.splitting import WHOLE
from docgraph.datasets.tables.cells import tidy
from docgraph.datasets.tables.grid import column_key
from docgraph.datasets.tables.group_names import is_among, names_notes, names_rows, names_version
from docgraph.datasets.tables.table_set import TableFiles
from docgraph.errors import DataError
from docgraph.reading.files import is_stray

log = logging.getLogger(__name__)

SPLIT_NAMES = {
    "train": ("train", "training"),
    "val": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}
_USUAL_SUFFIXES = (".csv", ".xlsx", ".jsonl")
_SUFFIXES = (*_USUAL_SUFFIXES, ".tsv", ".xls", ".ods")
TABLE_NAMES = tuple(f"labels{suffix}" for suffix in _SUFFIXES)
# The place for documents to try a model on, which training passes over without a word.
UNSEEN = "unseen"


def entries(folder: Path) -> list[Path]:
    """A folder's files and folders in order, without stray and hidden ones."""
    try:
        found = sorted(folder.iterdir())
    except FileNotFoundError:
        raise DataError(
            f"The data folder {folder} does not exist. Name yours with --data.root, "
            "or make one with `docgraph sample`."
        ) from None
    except NotADirectoryError:
        raise DataError(f"{folder} is a file. Set --data.root to a folder.") from None
    except OSError as error:
        raise DataError(f"The folder {folder} cannot be opened: {error.strerror}.") from None
    return [p for p in found if not p.name.startswith(".") and not is_stray(Path(p.name))]


def subfolders(folder: Path) -> list[Path]:
    return [path for path in entries(folder) if path.is_dir()]


def split_folders(root: Path, findings: Findings, to_train: bool) -> dict[str, Path]:
    """The train, val and test folders that exist, or the root itself as WHOLE."""
    folders = subfolders(root)
    found = {}
    for split, names in SPLIT_NAMES.items():
        matches = [folder for folder in folders if folder.name.casefold() in names]
        if len(matches) > 1:
            raise DataError(f"Both {matches[0]} and {matches[1]} are {split} folders. Keep one.")
        if matches:
            found[split] = matches[0]
    if not found:
        return {WHOLE: root}
    if to_train and "train" not in found:
        other = next(iter(found.values()))
        raise DataError(
            f"There is {other} but no {root / 'train'}. Put the training documents there, "
            f"or rename {other.name} to have {root} split for you."
        )
    unused = [str(f) for f in folders if f not in found.values() and f.name != UNSEEN]
    if unused:
        findings.notes.append(
            f"Only train, val and test are read. These folders are not:{listing(unused)}"
        )
    return found


def find_table(folder: Path) -> Path | None:
    return _one_of([path for path in entries(folder) if path.name.casefold() in TABLE_NAMES])


def find_tables(folder: Path, groups: Collection[str] = ()) -> TableFiles:
    """The label table, and those of rows. `groups` are known to be such, whatever their names."""
    found = defaultdict(list)
    for path in (path for path in entries(folder) if path.suffix.casefold() in _SUFFIXES):
        if name := _group_of(path):
            if is_among(name, groups) or not (names_version(name) or names_notes(name)):
                found[column_key(name)].append(path)
            else:
                log.warning("%s is not read, as it is named as a copy or notes are.", path)
        elif names_rows(name := column_key(path.stem).removeprefix("labels_")):
            name = f"labels.{name}{path.suffix}"
            log.warning("%s is not read. If it holds rows, name it %s.", path, name)
    chosen = filter(None, map(_one_of, found.values()))
    return TableFiles(find_table(folder), {_group_of(path): path for path in chosen})


def is_label_table(path: Path) -> bool:
    named = path.stem.casefold() == "labels" or bool(_group_of(path))
    return named and path.suffix.casefold() in _SUFFIXES


def _group_of(path: Path) -> str:
    """`lines` for labels.lines.csv, and nothing for a file that is not named so."""
    first, _, group = path.stem.partition(".")
    return tidy(group) if first.casefold() == "labels" else ""


def _one_of(tables: list[Path]) -> Path | None:
    usual = [path for path in tables if path.suffix.casefold() in _USUAL_SUFFIXES]
    if len(usual) == 1:
        # People keep the file that they exported their table from.
        for other in (path for path in tables if path not in usual):
            log.warning("%s is not read, as %s is beside it.", other, usual[0].name)
        return usual[0]
    if len(tables) > 1:
        names = " and ".join(path.name for path in tables)
        raise DataError(
            f"{tables[0].parent} has {names}. Keep one label table, and move the rest away."
        )
    return tables[0] if tables else None


def no_table(folder: Path) -> DataError:
    suffixes = (".csv", ".tsv", ".xlsx", ".xls", ".xlsm", ".ods", ".numbers", ".json", ".jsonl")
    others = [
        path.name
        for path in entries(folder)
        if path.suffix.casefold() in suffixes or path.name.casefold().startswith("labels")
    ]
    hint = f" If {others[0]} is that table, save it under one of those names." if others else ""
    return DataError(
        f"{folder} has no label table. Add labels.csv (or .tsv, .xlsx, .xls, .ods, .jsonl), "
        f"with a `file` column and one column a field.{hint}"
    )


def settle_missing(findings: Findings, missing: list[str] | None) -> None:
    """Hand the labels without a file to a caller who collects them, or else stop."""
    if missing is not None:
        missing += findings.missing
    elif findings.missing:
        raise DataError(
            f"Some labels have no file of their own ({len(findings.missing)}). Correct the names, "
            f"add the files or remove the labels:{listing(findings.missing)}"
        )
