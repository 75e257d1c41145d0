"""What the formats of workbooks share: the one sheet with a `file` column, and its rows."""

import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from docgraph.datasets.tables.excel_formats import cell_text
from docgraph.datasets.tables.grid import HEADER_WITHIN, Record, grid_records, is_header, no_header
from docgraph.datasets.tables.text import MAX_BYTES, MAX_COLUMNS, check_file, too_large
from docgraph.errors import DataError

Rows = dict[int, list[str]]


class Cell(NamedTuple):
    """A cell that holds something. Rows and columns count from 1."""

    row: int
    column: int
    value: object
    number_format: str = "General"


class Merge(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Sheet(NamedTuple):
    """Its parts are read on demand, as most sheets are passed over. Cells come row by row."""

    name: str
    visible: bool
    cells: Callable[[], Iterable[Cell]]
    merges: Callable[[], list[Merge]]


def read_workbook(
    path: Path, open_sheets: Callable[[Path], AbstractContextManager[list[Sheet]]]
) -> Iterator[Record]:
    check_file(path)
    try:
        with open_sheets(path) as sheets:
            sheet, header = _find_sheet(path, sheets)
            merges = sheet.merges()
            rows = _rows(path, sheet, header)
    except DataError:
        raise
    except Exception as error:  # The libraries pass on whatever their zip and XML parsers raise.
        raise DataError(
            f"{path} cannot be read as a workbook ({error}). Open it in your spreadsheet program "
            f"and save it again as {path.suffix}, without a password."
        ) from None
    _fill_merged(path, rows, merges, header)
    return grid_records(path, rows.items())


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise too_large(path, f"{MAX_BYTES // 2**20} MB unpacked")


def check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(path, sum(member.file_size for member in archive.infolist()))


def no_result(path: Path, cell: str) -> DataError:
    return DataError(
        f"{path} {cell} has a formula with no saved result. "
        "Open the file in your spreadsheet program and save it, or type the value."
    )


def _find_sheet(path: Path, sheets: list[Sheet]) -> tuple[Sheet, int]:
    found = [(sheet, header) for sheet in sheets if (header := _header_row(sheet))]
    found = [entry for entry in found if entry[0].visible] or found
    if not found:
        raise no_header(path)
    if len(found) > 1:
        names = " and ".join(repr(sheet.name) for sheet, _ in found)
        raise DataError(f"{path} has labels on the sheets {names}. Put them all on one.")
    return found[0]


def _header_row(sheet: Sheet) -> int | None:
    rows = defaultdict(list)
    for cell in takewhile(lambda cell: cell.row <= HEADER_WITHIN, sheet.cells()):
        rows[cell.row].append(str(cell.value))
    return next((number for number, texts in rows.items() if is_header(texts)), None)


def _rows(path: Path, sheet: Sheet, header: int) -> Rows:
    rows: Rows = {}
    for number, column, value, number_format in sheet.cells():
        if number < header:
            continue
        if column > MAX_COLUMNS:
            raise too_large(path, f"{MAX_COLUMNS:,} columns")
        try:
            _put(rows.setdefault(number, []), column, cell_text(value, number_format))
        except ValueError as error:
            raise DataError(f"{path} row {number}, column {column}: {error}.") from None
    return rows


def _put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column - len(row))
    row[column - 1] = text


def _fill_merged(path: Path, rows: Rows, merges: list[Merge], header: int) -> None:
    """A cell merged downwards holds for each of its rows. One merged sideways is ambiguous."""
    last = max(rows)
    for left, top, right, bottom in merges:
        cells = rows.get(top, [])
        if top <= header or len(cells) < left or not cells[left - 1]:
            continue
        if right > left:
            raise DataError(
                f"{path} row {top} has cells merged across columns ({left} to {right}). "
                "Unmerge them, and put each value in its own column."
            )
        for number in range(top + 1, min(bottom, last) + 1):
            if number in rows:
                _put(rows[number], left, cells[left - 1])
