"""What the formats of workbooks share: the sheets with a `file` column, and their rows."""

import logging
import zipfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from docgraph.datasets.tables.excel_formats import cell_text
from docgraph.datasets.tables.grid import (
    HEADER_WITHIN,
    Record,
    grid_records,
    is_file_alone,
    is_header,
    no_header,
)
from docgraph.datasets.tables.group_names import is_among, names_notes, names_rows
from docgraph.datasets.tables.text import MAX_BYTES, MAX_COLUMNS, check_file, too_large
from docgraph.errors import DataError

log = logging.getLogger(__name__)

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
    path: Path,
    open_sheets: Callable[[Path], AbstractContextManager[list[Sheet]]],
    groups: Collection[str],
) -> list[tuple[str, Iterator[Record]]]:
    """Each sheet of labels, with its name if there are several. `groups` name sheets of rows."""
    check_file(path)
    try:
        with open_sheets(path) as sheets:
            found, read = find_sheets(path, sheets, groups), []
            for sheet, header in found:
                name = sheet.name if found[1:] else ""
                place, merges = place_of(path, name), sheet.merges()
                rows = _rows(place, sheet, header)
                _fill_merged(place, rows, merges, header)
                read.append((name, grid_records(place, rows.items())))
    except DataError:
        raise
    except Exception as error:  # The libraries pass on whatever their zip and XML parsers raise.
        raise DataError(
            f"{path} cannot be read as a workbook ({error}). Open it in your spreadsheet program "
            f"and save it again as {path.suffix}, without a password."
        ) from None
    return read


def place_of(path: Path | str, sheet: str) -> str:
    return f"{path} sheet {sheet!r}" if sheet else str(path)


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


def find_sheets(
    path: Path, sheets: list[Sheet], groups: Collection[str]
) -> list[tuple[Sheet, int]]:
    headed = [(sheet, header) for sheet in sheets if (header := _header_row(sheet))]
    if not headed:
        raise no_header(path)
    visible = [entry for entry in headed if entry[0].visible] or headed
    found = [
        (sheet, header)
        for sheet, header in visible
        if not names_notes(sheet.name) or is_among(sheet.name, groups)
    ] or visible
    for entry in headed:
        if entry not in found:
            cause = "named as notes are" if entry in visible else "hidden"
            log.warning("%s is not read, as it is %s.", place_of(path, entry[0].name), cause)
    if all(names_rows(sheet.name) or is_among(sheet.name, groups) for sheet, _ in found):
        for sheet in (each for each in sheets if each.visible and not _header_row(each)):
            if header := _header_row(sheet, is_file_alone):
                return [(sheet, header), *found]
    return found


def _header_row(sheet: Sheet, fits: Callable[[list[str]], bool] = is_header) -> int | None:
    rows = defaultdict(list)
    for cell in takewhile(lambda cell: cell.row <= HEADER_WITHIN, sheet.cells()):
        rows[cell.row].append(str(cell.value))
    return next((number for number, texts in rows.items() if fits(texts)), None)


def _rows(path: str, sheet: Sheet, header: int) -> Rows:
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


def _fill_merged(path: str, rows: Rows, merges: list[Merge], header: int) -> None:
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
