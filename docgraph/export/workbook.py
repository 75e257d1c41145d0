"""Rows as an xlsx file. XlsxWriter, unlike openpyxl, can be kept out of the temporary folder."""

import datetime
import functools
import logging
import re
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from docgraph.export.columns import Cell, Columns
from docgraph.export.json_lines import escaped
from docgraph.export.table_names import TableNames
from docgraph.records import Record

log = logging.getLogger(__name__)

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767  # in UTF-16 units
_SHEET_NAME_LENGTH = 31
_EXACT_DIGITS = 15  # that a spreadsheet's number holds
_FIRST_DAY = datetime.date(1900, 3, 1)  # Spreadsheets disagree about the days before it.
_CUT = " [cut: too long for a cell]"
# Excel reads _x0041_ as A. XlsxWriter guards against that, but not where two share an underscore.
_SHARED_UNDERSCORE = re.compile("(?<=_x[0-9A-Fa-f]{4})_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(path: Path, columns: Columns, records: Iterable[Record], scratch: str) -> None:
    book = Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
    # With no clock time in it, the same records give the same bytes.
    book.set_properties({"created": datetime.datetime(1980, 1, 1)})
    style = functools.cache(lambda pattern: book.add_format({"num_format": pattern}))
    names = TableNames(_SHEET_NAME_LENGTH, "history")  # Excel keeps that one for itself.
    titles, headers = ["predictions", *(group.name for group in columns.groups)], columns.headers()

    def put(
        sheet: Worksheet, number: int, header: list[str], row: Iterable[Cell], file: Cell
    ) -> None:
        for column, (cell, name) in enumerate(zip(row, header, strict=True)):
            match cell := _exact(cell):
                case str():
                    sheet.write_string(number, column, _fitted(cell, file, name))
                case Decimal():
                    places = len(f"{cell:f}".partition(".")[2])
                    sheet.write_number(number, column, cell, style(f"{0:.{places}f}"))
                case datetime.date():
                    sheet.write_datetime(number, column, cell, style("yyyy-mm-dd"))
                case _:
                    sheet.write(number, column, cell)

    def new_sheet(table: int) -> Worksheet:
        sheet, header = book.add_worksheet(names.take(titles[table])), headers[table]
        sheet.freeze_panes("B2")
        sheet.set_column(0, len(header) - 1, 24)
        put(sheet, 0, header, header, "The header")
        return sheet

    sheets, filled = list(map(new_sheet, range(len(titles)))), [1] * len(titles)
    for sheet, title in zip(sheets, titles, strict=True):
        if sheet.name != title:
            log.warning("No sheet can be named %r, so those rows are on %r.", title, sheet.name)
    for record in records:
        for table, row in columns.rows(record):
            if filled[table] == SHEET_ROWS:
                sheets[table], filled[table] = new_sheet(table), 1
                log.warning(
                    "A sheet holds %d rows, so more are on %r.", SHEET_ROWS, sheets[table].name
                )
            put(sheets[table], filled[table], headers[table], row, record.file)
            filled[table] += 1
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _exact(cell: Cell) -> Cell:
    """Text in place of a number or date that a spreadsheet would change."""
    if isinstance(cell, Decimal) and len(cell.as_tuple().digits) > _EXACT_DIGITS:
        return f"{cell:f}"
    if isinstance(cell, datetime.date) and cell < _FIRST_DAY:
        return cell.isoformat()
    return cell


def _fitted(content: str, file: Cell, column: str) -> str:
    text = _SHARED_UNDERSCORE.sub(r"\\u005f", escaped(content))
    if len(units := text.encode("utf-16-le")) <= 2 * CELL_LENGTH:
        return text
    log.warning(
        "%s: %s is longer than the %d characters that a cell holds, and is cut there. "
        "A .csv or .jsonl file keeps it whole.",
        *(file, column, CELL_LENGTH),
    )
    return units[: 2 * (CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
