"""Naming fields, groups of rows and classes."""

import re
from collections.abc import Iterable, Sequence

from docgraph.datasets.classification import LABEL_COLUMNS
from docgraph.datasets.tables.cells import tidy
from docgraph.datasets.tables.grid import FILE_COLUMNS, column_key
from docgraph.datasets.tables.group_names import is_among, names_notes, names_version
from docgraph.errors import DataError
from docgraph.labelling.tables.contents import Contents
from docgraph.labelling.tables.ledger import Ledger

_LONGEST = 100
# A group's name becomes that of a file or a sheet.
_NOT_IN_A_FILE_NAME = re.compile(r"""[/\\:*?"'<>|\[\].]""")


def class_column(contents: Contents) -> str | None:
    return next((n for key in LABEL_COLUMNS for n in contents.fields if column_key(n) == key), None)


def holds_classes(contents: Contents) -> bool:
    """Among several fields, `class` is more likely one of them."""
    column = class_column(contents)
    if column is None or contents.groups:
        return False
    return column_key(column) == LABEL_COLUMNS[0] or len(contents.fields) <= 2


def tidy_names(names: Iterable[str]) -> list[str]:
    found = {column_key(name): tidy(name) for name in names if tidy(name)}
    if long := [name for name in found.values() if len(name) > _LONGEST]:
        raise DataError(f"A name may have {_LONGEST} characters, and {long[0][:40]!r}… has more.")
    return list(found.values())


def add_names(ledger: Ledger, fields: Sequence[str], group: str, cells: Sequence[str]) -> None:
    """Those that the table has are passed over. None is added if one cannot be."""
    before = ledger.contents
    group = next((n for n in before.groups if is_among(n, [group])), "".join(tidy_names([group])))
    fields = [name for name in tidy_names(fields) if not is_among(name, before.fields)]
    cells = [name for name in tidy_names(cells) if not is_among(name, before.groups.get(group, ()))]
    is_new = bool(group) and group not in before.groups
    if (cells and not group) or (is_new and not cells):
        raise DataError("Rows need a name, such as lines, and their cells' names.")
    if is_new and (_NOT_IN_A_FILE_NAME.search(group) or names_notes(group) or names_version(group)):
        raise DataError(f"{group!r} cannot name a table of rows. Try a plain word, such as lines.")
    of_rows = [group, *cells, *(n for each in before.groups.items() for n in (each[0], *each[1]))]
    for name in (*fields, *of_rows):
        if is_among(name, FILE_COLUMNS):
            raise DataError(f"{name!r} is the column of the documents' names. Choose another name.")
        if is_among(name, of_rows) and is_among(name, [*fields, *before.fields]):
            raise DataError(f"{name!r} cannot be both a field and part of a row. Rename one.")
    if reserved := [name for name in fields if is_among(name, LABEL_COLUMNS)]:
        raise DataError(f"A column {reserved[0]!r} would hold classes. Choose another name.")
    for name in fields:
        ledger.add_field(name)
    if is_new:
        ledger.add_group(group, cells)
    else:
        for name in cells:
            ledger.add_cell(group, name)
