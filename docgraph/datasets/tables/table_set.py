"""A folder's tables together: one for the fields, and the files, sheets or columns with rows."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from docgraph.datasets.tables.grid import column_key
from docgraph.datasets.tables.group_names import is_among, names_fields, names_version
from docgraph.datasets.tables.listed_rows import as_row
from docgraph.datasets.tables.table import (
    Row,
    Table,
    lacks_columns,
    on_several_sheets,
    read_sheets,
    read_table,
)
from docgraph.errors import DataError

log = logging.getLogger(__name__)

Groups = Mapping[str, Sequence[str]]  # each one's cells


@dataclass(frozen=True)
class RowSettings:
    """What is known of the rows before a table is read."""

    groups: Groups = field(default_factory=dict)
    # A training table must have them. Another is scored on those that it has.
    required: bool = True
    # The fields that may vary within a document's rows of a flat export.
    repeating: Collection[str] = ()


class TableFiles(NamedTuple):
    main: Path | None
    by_group: dict[str, Path]

    @property
    def paths(self) -> list[Path]:
        return [*([self.main] if self.main else []), *self.by_group.values()]


def read_tables(files: TableFiles, settings: RowSettings) -> list[Table]:
    """The table of fields, if there is one, and then those that hold only rows."""
    sheets = read_sheets(files.main, settings.groups) if files.main else []
    tables = _sorted_sheets(sheets, settings.groups) if sheets[1:] else sheets
    for name, path in files.by_group.items():
        table = read_table(path)
        if sheets and _is_copy(table, tables[0]):
            log.warning("%s is not read, as it has the columns of %s.", path, tables[0].path.name)
        else:
            tables.append(_as_group(table, name))
    if files.main:
        given = [name for table in tables for name in table.groups]
        tables[0] = _with_flat_rows(tables[0], given, settings)
    if not any(table.columns or table.groups for table in tables):
        raise lacks_columns(tables[0].place, ["file"])
    _check_names(tables)
    if settings.required:
        _check_required(tables, settings.groups)
    return tables


def _is_copy(table: Table, main: Table) -> bool:
    keys = set(map(column_key, table.columns))
    return len(keys) > 1 and keys == set(map(column_key, main.columns))


def _sorted_sheets(sheets: list[Table], groups: Collection[str]) -> list[Table]:
    """The sheet of fields is the one so named, or else the first. The others hold rows."""
    open_ = [table for table in sheets if not is_among(table.sheet, groups)]
    if not open_:
        nothing = replace(sheets[0], columns=(), rows=[])
        return [nothing, *(_as_group(table, table.sheet) for table in sheets)]
    main = next((table for table in open_ if names_fields(table.sheet)), open_[0])
    for table in open_:
        if table is not main and not _holds_rows(table, main):
            raise on_several_sheets(
                [main, table],
                " If one holds rows, such as an invoice's lines, name it after them, and name the "
                "other `labels`. If one holds your notes, name it `notes`.",
            )
    return [main, *(_as_group(table, table.sheet) for table in sheets if table is not main)]


def _holds_rows(table: Table, main: Table) -> bool:
    if names_fields(table.sheet) or names_version(table.sheet) or _is_copy(table, main):
        return False
    if _repeats_files(table):
        return True
    # With a row a file, it may hold remarks, or be the sheet of fields itself.
    return len(table.columns) > 1 and (names_fields(main.sheet) or not _repeats_files(main))


def _repeats_files(table: Table) -> bool:
    return len({row.file for row in table.rows}) < len(table.rows)


def _as_group(table: Table, name: str) -> Table:
    if table.groups:
        raise DataError(
            f"{table.place} holds the rows of {name!r}, and lists more rows under "
            f"{next(iter(table.groups))!r}. Rows cannot be nested: give each cell one value."
        )
    return _grouped(table, {name: table.columns})


def _grouped(table: Table, groups: Mapping[str, tuple[str, ...]]) -> Table:
    """The table with some of its columns as cells. A row in which they are empty holds none."""
    cells = {cell for each in groups.values() for cell in each}

    def grouped(row: Row) -> Row:
        found = {name: as_row(table.where(row), row.values, groups[name]) for name in groups}
        values = {name: each for name, each in row.values.items() if name not in cells}
        rows = {name: (each,) if each else () for name, each in found.items()}
        return Row(row.number, row.file, values, row.groups | rows)

    return replace(
        table,
        columns=tuple(name for name in table.columns if name not in cells),
        groups=table.groups | dict(groups),
        rows=list(map(grouped, table.rows)),
        flat=True,
    )


def _with_flat_rows(table: Table, given: Collection[str], settings: RowSettings) -> Table:
    """Take from the columns the groups that are not `given` in another way."""
    columns = {column_key(name): name for name in table.columns}
    groups, owners = {}, dict[str, str]()
    for group, cells in settings.groups.items():
        found = tuple(columns[key] for key in map(column_key, cells) if key in columns)
        # One column that is named like a cell makes no table of rows.
        if is_among(group, given) or len(found) < min(len(cells), 2):
            continue
        groups[group] = found
        for name in found:
            if owners.setdefault(name, group) != group:
                raise DataError(
                    f"{table.place} has one column {name!r} for the rows of both {owners[name]!r} "
                    f"and {group!r}. Give each group columns of its own, or a table of its own."
                )
    return _grouped(table, groups) if groups else table


def _check_names(tables: list[Table]) -> None:
    fields = {column_key(name): table for table in tables for name in table.columns}
    groups: dict[str, Table] = {}
    for table in tables:
        for group, cells in table.groups.items():
            if (other := groups.setdefault(column_key(group), table)) is not table:
                raise DataError(
                    f"The rows of {group!r} are in both {other.place} and {table.place}. Keep one."
                )
            for name in (group, *cells):
                if main := fields.get(column_key(name)):
                    kind = "a group of rows" if name == group else f"a cell of {group!r}"
                    raise DataError(
                        f"{name!r} is both a field, in {main.place}, and {kind}, in "
                        f"{_first_use(table, group, name)}. Rename one, or remove it."
                    )


def _first_use(table: Table, group: str, cell: str) -> str:
    using = (
        row
        for row in table.rows
        if any(each.get(cell) or cell == group for each in row.groups.get(group, ()))
    )
    return table.where(row) if (row := next(using, None)) else table.place


def _check_required(tables: list[Table], groups: Groups) -> None:
    given = {column_key(name): (t.place, t.groups[name]) for t in tables for name in t.groups}
    for group, cells in groups.items():
        place, names = given.get(column_key(group), (tables[0].place, ()))
        names += tables[0].columns if place == tables[0].place else ()
        if lacking := [cell for cell in cells if not is_among(cell, names)]:
            raise DataError(
                f"data.rows gives {group!r} the column {lacking[0]!r}, which {place} does not "
                f"have. Besides `file`, its columns are: {', '.join(names)}."
            )
