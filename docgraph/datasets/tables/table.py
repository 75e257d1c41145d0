"""A label table, whatever format it was saved in."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from docgraph.datasets.tables.cells import tidy
from docgraph.datasets.tables.csv_table import read_csv
from docgraph.datasets.tables.grid import FILE_COLUMNS, Record, column_key
from docgraph.datasets.tables.jsonl_table import read_jsonl
from docgraph.datasets.tables.listed_rows import ListedRows, lists_rows
from docgraph.datasets.tables.names import Names
from docgraph.datasets.tables.text import MAX_COLUMNS, MAX_ROWS, too_large
from docgraph.datasets.tables.workbook import place_of, read_workbook
from docgraph.errors import DataError
from docgraph.fields.schema import Labels, RowLabels

# Any of these can be a real value, like a company called NA, so they are kept and pointed out.
PLACEHOLDERS = {"n/a", "na", "n.a.", "nan", "none", "null", "nil", "-", "--", "–", "—", "无"}
NOT_LABELLED = {"?", "？"}


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet or an editor shows it
    file: str
    values: Labels  # only the cells that hold something
    groups: RowLabels = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    path: Path
    sheet: str  # only where a workbook has labels on several
    columns: tuple[str, ...]  # the fields
    groups: dict[str, tuple[str, ...]]  # with their cells
    rows: list[Row]
    # Whether each of its rows is one of a group's, with the document's fields repeated.
    flat: bool = False

    @property
    def place(self) -> str:
        return place_of(self.path, self.sheet)

    @property
    def unit(self) -> str:
        return _unit(self.path)

    def where(self, row: Row) -> str:
        return f"{self.place} {self.unit} {row.number}"

    @property
    def notes(self) -> list[str]:
        suspects = [
            (row, value)
            for row in self.rows
            for values in (
                *row.values.values(),
                *(each.values() for rows in row.groups.values() for each in rows),
            )
            for value in values
            if value.casefold() in PLACEHOLDERS
        ]
        if not suspects:
            return []
        row, value = suspects[0]
        others = f", as are {len(suspects) - 1} more like it" if suspects[1:] else ""
        return [
            f"{self.where(row)} has {value!r}, which is taken as a value{others}. "
            "If a document lacks the field, leave the cell empty."
        ]


def read_table(path: Path) -> Table:
    """A file that holds one table."""
    table, *others = read_sheets(path)
    if others:
        raise on_several_sheets([table, *others])
    if not table.columns and not table.groups:
        raise lacks_columns(table.place, ["file"])
    return table


def read_sheets(path: Path, groups: Collection[str] = ()) -> list[Table]:
    """A file's tables, with every cell as text. Only a workbook can have several.

    What is ambiguous raises a DataError with the row and the cause. `groups` are the keys that are
    known to list rows, even if every list is empty.
    """
    return [_table(path, sheet, records, groups) for sheet, records in _sheets(path, groups)]


def on_several_sheets(tables: list[Table], advice: str = "") -> DataError:
    names = " and ".join(repr(table.sheet) for table in tables)
    return DataError(
        f"{tables[0].path} has labels on the sheets {names}. Put them all on one.{advice}"
    )


def lacks_columns(place: str, names: Collection[str]) -> DataError:
    return DataError(
        f"{place} needs `file`, with each document's name, and at least one field. "
        f"It has {', '.join(map(repr, names)) or 'nothing'}."
    )


def _unit(path: Path) -> str:
    return "line" if path.suffix.casefold() == ".jsonl" else "row"


def _sheets(path: Path, groups: Collection[str]) -> list[tuple[str, Iterator[Record]]]:
    suffix = path.suffix.casefold()
    if suffix in (".xlsx", ".xls", ".ods"):
        # Their libraries are slow to import.
        sheets = import_module(f"docgraph.datasets.tables.{suffix[1:]}_sheets")
        return read_workbook(path, sheets.open_sheets, groups)
    return [("", read_jsonl(path) if suffix == ".jsonl" else read_csv(path))]


def _table(path: Path, sheet: str, found: Iterator[Record], groups: Collection[str]) -> Table:
    place, unit, names = place_of(path, sheet), _unit(path), Names()
    records = []
    for number, record in found:
        records.append((number, names.keyed(f"{place} {unit} {number}", record)))
        if len(names.spelled) > MAX_COLUMNS or len(records) > MAX_ROWS + 1:
            raise too_large(place, f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")
    file_key = next((key for key in FILE_COLUMNS if key in names.spelled), None)
    if file_key is None:
        raise lacks_columns(place, names.spelled.values())
    del names.spelled[file_key]

    listed = _take_lists(f"{place} {unit}", records, names, groups) if unit == "line" else {}
    rows = []
    for number, cells in records:
        where, file = f"{place} {unit} {number}", cells.pop(file_key, None)
        taken = {name: each.take(number) for name, each in listed.items()}
        known = {name: each for name, each in taken.items() if each is not None}
        if row := _row(where, number, file, names.values(where, cells), known):
            rows.append(row)
    cell_names = {name: each.cells for name, each in listed.items()}
    return Table(path, sheet, tuple(names.spelled.values()), cell_names, rows)


def _take_lists(
    place: str, records: list[Record], names: Names, groups: Collection[str]
) -> dict[str, ListedRows]:
    """Take the keys that list rows out of the records, and out of the names."""
    keys = {key for _, cells in records for key, cell in cells.items() if lists_rows(cell)}
    keys.update(map(column_key, groups))
    listed = {}
    for key in [key for key in names.spelled if key in keys]:
        name = names.spelled.pop(key)
        listed[name] = ListedRows()
        for number, cells in records:
            # An export writes these for what it was not given.
            if (items := cells.pop(key, None)) not in (None, "", *NOT_LABELLED):
                listed[name].add(f"{place} {number}, {name!r}", number, items)
    return listed


def _row(where: str, number: int, file: object, values: Labels, groups: RowLabels) -> Row | None:
    if not isinstance(file, str | None):
        raise DataError(f"{where}: `file` must be one name, in quotes.")
    if file and tidy(file):
        return Row(number, file.strip().strip("\ufeff\u200b"), values, groups)
    cells = [cell for rows in groups.values() for row in rows for cell in row.values() if cell]
    if given := [value for each in values.values() for value in each] + cells:
        raise DataError(
            f"{where} has values, such as {given[0][:80]!r}, but no file name. "
            "Write the document's name in every row, or delete the row."
        )
    return None
