"""Writing records as JSON Lines, CSV or xlsx, one at a time."""

import csv
import datetime
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from docgraph.fields.schema import Field
from docgraph.inference.destination import replacing
from docgraph.inference.records import Classification, Extraction, Failure, Record, Value

log = logging.getLogger(__name__)

SUFFIXES = (".jsonl", ".csv", ".xlsx")
SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767  # in UTF-16 units
_EXACT_DIGITS = 15  # that a spreadsheet's number holds
_FIRST_DAY = datetime.date(1900, 3, 1)  # Spreadsheets disagree about the days before it.
_CUT = " [cut: too long for a cell]"
# What XML cannot hold, and what could drive a terminal or reorder the text around it.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

Cell = str | int | float | bool | Decimal | datetime.date | None


def _escaped(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_line(record: BaseModel) -> str:
    """The record on one line. pydantic's own JSON fails on a file name that is not UTF-8."""
    return _escaped(json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":")))


@dataclass(frozen=True)
class Columns:
    """A model's records as a table, with a row a document. A model has fields or classes."""

    fields: Sequence[Field] = ()
    classes: Sequence[str] = ()

    def header(self) -> list[str]:
        if self.classes:
            scores = [f"score.{name}" for name in self.classes]
            return ["file", "label", "confidence", "review", "pages", "error", *scores]
        names = [field.name for field in self.fields]
        details = [f"{field.name}.{part}" for field in self.fields for part in _details(field)]
        header = ["file", *names]
        for name in ("review", "pages", "error", *details):
            # A field may well be called "pages", and it keeps its name.
            while name in header:
                name = f"_{name}"
            header.append(name)
        return header

    def row(self, record: Record) -> list[Cell]:
        match record:
            case Failure():
                blanks = [None] * (3 if self.classes else len(self.fields) + 1)
                row: list[Cell] = [record.file, *blanks, None, record.error]
                return row + [None] * (len(self.header()) - len(row))
            case Classification():
                scores = [record.scores[name] for name in self.classes]
                verdict = record.label, record.confidence, record.review
                return [record.file, *verdict, record.pages, None, *scores]
            case Extraction():
                found = [(field, record.fields[field.name]) for field in self.fields]
                marks = [value.review for _, values in found for value in values]
                review = any(marks) or not marks
                details = [
                    _one_or_list([getattr(value, part) for value in values])
                    for field, values in found
                    for part in _details(field)
                ]
                cells = [_value_cell(field, values) for field, values in found]
                return [record.file, *cells, review, record.pages, None, *details]


def _details(field: Field) -> list[str]:
    return ["text", *["currency"] * (field.type == "amount"), "confidence", "page"]


def _one_or_list(items: list[Any]) -> Cell:
    return json.dumps(items, ensure_ascii=False) if items[1:] else next(iter(items), None)


def _value_cell(field: Field, values: list[Value]) -> Cell:
    if len(values) == 1 and (value := values[0].value):
        if field.type == "amount":
            return Decimal(value)
        if field.type == "date" and len(value) == len("2018-12-25"):
            return datetime.date.fromisoformat(value)
    # An empty cell would say that the document lacks the field.
    return _one_or_list([value.value or value.text for value in values])


def write_records(records: Iterable[Record], out: Path, columns: Columns) -> None:
    """Write in the format that `out` ends in. Until all is written, `out` stays as it was."""
    with replacing(out) as partial:
        match out.suffix.lower():
            case ".jsonl":
                with partial.open("w", encoding="utf-8") as file:
                    file.writelines(f"{json_line(record)}\n" for record in records)
            case ".csv":
                # Without the byte order mark, Excel takes UTF-8 for its local code page.
                with partial.open("w", encoding="utf-8-sig", newline="") as file:
                    writer = csv.writer(file)
                    writer.writerow(map(_csv_cell, columns.header()))
                    writer.writerows(map(_csv_cell, columns.row(record)) for record in records)
            case _:
                _write_workbook(partial, columns.header(), map(columns.row, records))


def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        # A spreadsheet would run such a text as a formula.
        return "'" * cell.startswith(("=", "+", "-", "@")) + _escaped(cell)
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"{cell:f}" if isinstance(cell, Decimal) else cell


def _write_workbook(path: Path, header: list[str], rows: Iterator[list[Cell]]) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    with ExitStack() as sheets:

        def new_sheet() -> Any:
            sheet = sheets.enter_context(closing(book.create_sheet("predictions")))
            sheet.freeze_panes = "B2"
            for column in range(len(header)):
                sheet.column_dimensions[get_column_letter(column + 1)].width = 24
            sheet.append([_sheet_cell(sheet, name, "The header", name) for name in header])
            return sheet

        sheet = new_sheet()
        for number, row in enumerate(rows):
            if number and number % (SHEET_ROWS - 1) == 0:
                log.warning("A sheet holds %d rows, so the records go on in another.", SHEET_ROWS)
                sheet = new_sheet()
            pairs = zip(row, header, strict=True)
            sheet.append([_sheet_cell(sheet, cell, row[0], name) for cell, name in pairs])
    book.save(path)


def _sheet_cell(sheet: Any, content: Cell, file: Cell, column: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(content, Decimal):
        if len(content.as_tuple().digits) <= _EXACT_DIGITS:
            cell = WriteOnlyCell(sheet, content)
            places = len(f"{content:f}".partition(".")[2])
            cell.number_format = f"{0:.{places}f}"
            return cell
        content = f"{content:f}"
    if isinstance(content, datetime.date) and content < _FIRST_DAY:
        content = content.isoformat()
    if not isinstance(content, str):
        return content
    # Excel reads _x0041_ as an escape for A, unless its first character is escaped in turn.
    text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", _escaped(content))
    if len(units := text.encode("utf-16-le")) > 2 * CELL_LENGTH:
        log.warning(
            "%s: %s is longer than the %d characters that a cell holds, and is cut there. "
            "A .csv or .jsonl file keeps it whole.",
            *(file, column, CELL_LENGTH),
        )
        text = units[: 2 * (CELL_LENGTH - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error.
    return cell
