"""The sheets of an .xls file, the format of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import xlrd

from docgraph.datasets.tables.workbook import Cell, Merge, Sheet


@contextmanager
def open_sheets(path: Path) -> Iterator[list[Sheet]]:
    # Its remarks would go to standard output.
    options = {"logfile": io.StringIO(), "formatting_info": True, "ragged_rows": True}
    with xlrd.open_workbook(path, **options) as book:
        yield [
            Sheet(
                sheet.name,
                not sheet.visibility,
                partial(_cells, book, sheet),
                partial(_merges, sheet),
            )
            for sheet in book.sheets()
        ]


def _cells(book: Any, sheet: Any) -> Iterator[Cell]:
    for row, cells in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(cells, 1):
            if cell.value != "":
                number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                mask = number_format and number_format.format_str
                yield Cell(row, column, _value(book, cell), mask or "General")


def _value(book: Any, cell: Any) -> object:
    match cell.ctype:
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
    return cell.value


def _merges(sheet: Any) -> list[Merge]:
    return [Merge(left + 1, top + 1, right, end) for top, end, left, right in sheet.merged_cells]
