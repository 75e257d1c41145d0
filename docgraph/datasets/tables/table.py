"""A label table, whatever format it was saved in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path

from docgraph.datasets.tables.cells import cell_values, tidy
from docgraph.datasets.tables.csv_table import read_csv
from docgraph.datasets.tables.grid import FILE_COLUMNS, Record, column_key
from docgraph.datasets.tables.jsonl_table import read_jsonl
from docgraph.datasets.tables.text import MAX_COLUMNS, MAX_ROWS, too_large
from docgraph.datasets.tables.workbook import read_workbook
from docgraph.errors import DataError
from docgraph.fields.schema import RowLabel, RowLabels

# Any of these can be a real value, like a company called NA, so they are kept and pointed out.
PLACEHOLDERS = {"n/a", "na", "n.a.", "nan", "none", "null", "nil", "-", "--", "–", "—", "?", "无"}
_DATE_COLUMN = re.compile(r"(.*_)?date|date_of_.*|.*日期")
_DAY_COUNT = re.compile(r"[345]\d{4}(\.0)?")  # how a spreadsheet stores the years 1982 to 2064


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet or an editor shows it
    file: str
    values: dict[str, tuple[str, ...]]  # only the cells that hold something
    groups: RowLabels = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]  # without `file`
    rows: list[Row]
    unit: str  # "row" or "line"
    notes: list[str]
    groups: tuple[str, ...] = ()


def read_table(path: Path) -> Table:
    """Every cell as text. What is ambiguous raises a DataError with the row and the cause."""
    unit = "line" if path.suffix.casefold() == ".jsonl" else "row"
    key_of = cache(column_key)
    names: dict[str, str] = {}  # a column's key -> its first spelling
    records = []
    for number, record in _records(path):
        cells = {key_of(name): cell for name, cell in record.items()}
        if len(cells) < len(record) or "" in cells:
            raise DataError(
                f"{path} {unit} {number} has an empty key, or one key in two spellings. "
                "Give each field one name."
            )
        for name in record:
            if key_of(name) not in names:
                names[key_of(name)] = tidy(name)
        records.append((number, cells))
        if len(names) > MAX_COLUMNS or len(records) > MAX_ROWS + 1:
            raise too_large(path, f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")

    file_key = next((key for key in FILE_COLUMNS if key in names), None)
    if file_key is None or len(names) < 2:
        raise DataError(
            f"{path} needs `file`, with each document's name, and at least one field. "
            f"It has {', '.join(map(repr, names.values())) or 'nothing'}."
        )
    del names[file_key]
    groups: dict[str, dict[str, str]] = {}  # a group's key -> its cells' keys -> their spellings
    for _, cells in records:
        for key, cell in cells.items():
            for item in cell if isinstance(cell, list) else ():
                for name in item if isinstance(item, dict) else ():
                    groups.setdefault(key, {}).setdefault(key_of(name), tidy(name))
    rows = []
    for number, cells in records:
        where = f"{path} {unit} {number}"
        lists = {key: each for key in groups if (each := cells.pop(key, None)) is not None}
        if row := _row(where, number, cells.pop(file_key, None), cells, names):
            rows.append(row)
            for key, items in lists.items():
                row.groups[names[key]] = _listed_rows(
                    f"{where}, {names[key]!r}", items, groups[key]
                )
    columns = tuple(name for key, name in names.items() if key not in groups)
    notes = _placeholder_notes(path, unit, rows)
    return Table(path, columns, rows, unit, notes, tuple(names[key] for key in groups))


def _listed_rows(where: str, items: object, names: dict[str, str]) -> tuple[RowLabel, ...]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise DataError(f"{where}: rows must be a list of objects, and nothing else.")
    rows = []
    for place, item in enumerate(items, 1):
        found = _row(
            f"{where} row {place}",
            place,
            "file",
            {column_key(k): v for k, v in item.items()},
            names,
        )
        if found and found.values:
            rows.append({name: found.values.get(name, ("",))[0] for name in names.values()})
    return tuple(rows)


def _records(path: Path) -> Iterator[Record]:
    suffix = path.suffix.casefold()
    if suffix in (".xlsx", ".xls", ".ods"):
        # Their libraries are slow to import.
        sheets = import_module(f"docgraph.datasets.tables.{suffix[1:]}_sheets")
        return read_workbook(path, sheets.open_sheets)
    return read_jsonl(path) if suffix == ".jsonl" else read_csv(path)


def _row(
    where: str, number: int, file: object, cells: dict[str, object], names: dict[str, str]
) -> Row | None:
    values = {}
    for key, cell in cells.items():
        try:
            if found := cell_values(cell):
                values[names[key]] = found
            if len(found) == 1 and _DAY_COUNT.fullmatch(found[0]) and _DATE_COLUMN.fullmatch(key):
                raise ValueError(
                    f"{found[0]} looks like a spreadsheet's count of days. "
                    "Format the column as dates, or write them like 2018-12-25"
                )
        except ValueError as error:
            raise DataError(f"{where}, {names[key]!r}: {error}.") from None
    if not isinstance(file, str | None):
        raise DataError(f"{where}: `file` must be one name, in quotes.")
    if file and tidy(file):
        return Row(number, file.strip().strip("\ufeff\u200b"), values)
    if values:
        raise DataError(
            f"{where} has values, such as {next(iter(values.values()))[0][:80]!r}, but no file "
            "name. Write the document's name in every row, or delete the row."
        )
    return None


def _placeholder_notes(path: Path, unit: str, rows: list[Row]) -> list[str]:
    suspects = [
        (row.number, value)
        for row in rows
        for values in row.values.values()
        for value in values
        if value.casefold() in PLACEHOLDERS
    ]
    if not suspects:
        return []
    number, value = suspects[0]
    others = f", as are {len(suspects) - 1} more like it" if suspects[1:] else ""
    return [
        f"{path} {unit} {number} has {value!r}, which is taken as a value{others}. "
        "If a document lacks the field, leave the cell empty."
    ]
