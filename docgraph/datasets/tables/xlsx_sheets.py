"""The sheets of an .xlsx file."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.datetime import from_excel

from docgraph.datasets.tables.text import MAX_ROWS, too_large
from docgraph.datasets.tables.workbook import Cell, Merge, Sheet, check_archive, no_result

# Chinese, Japanese and Korean Excel has built-in formats that openpyxl takes for plain numbers.
_EAST_ASIAN_DATES = frozenset([*range(27, 37), *range(50, 59)])
# How the file holds a carriage return and its kind. openpyxl leaves them in the text.
_CONTROL = re.compile(r"_x(00[01][0-9A-F]|005F)_")


@contextmanager
def open_sheets(path: Path) -> Iterator[list[Sheet]]:
    check_archive(path)
    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.simplefilter("ignore")  # about styles and extensions, which we don't use
        reader = ExcelReader(file, read_only=True, data_only=True)
        reader.read()
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        yield [
            Sheet(
                sheet.title,
                sheet.sheet_state == "visible",
                partial(_cells, sheet, reader.wb.epoch),
                partial(_inspect, path, reader.archive, sheet.title, parts[sheet.title]),
            )
            for sheet in reader.wb.worksheets
        ]


def _cells(sheet: Any, epoch: datetime.datetime) -> Iterator[Cell]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, which would cut rows off.
    for row in sheet.iter_rows():
        for cell in row:
            if (value := cell.value) is None:
                continue
            if isinstance(value, str):
                value = _CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
            elif cell.data_type == "n" and cell.style_array.numFmtId in _EAST_ASIAN_DATES:
                value = from_excel(value, epoch)
            yield Cell(cell.row, cell.column, value, cell.number_format)


def _inspect(path: Path, archive: zipfile.ZipFile, sheet: str, part: str) -> list[Merge]:
    """The merged ranges. These, and formulas with no result, look empty to a streaming reader."""
    merges = []
    with archive.open(part) as source:
        for _, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                merges.append(Merge(*range_boundaries(element.attrib["ref"])))
            elif tag == "row":
                if int(element.get("r", 0)) > 2 * MAX_ROWS:
                    raise too_large(path, f"{MAX_ROWS:,} rows")
                element.clear()
            elif tag == "c" and element.find("{*}f") is not None:
                result = element.findtext("{*}v")
                if result is None or not (result or element.get("t") == "str"):
                    raise no_result(path, f"sheet {sheet!r}, cell {element.get('r')}")
    return merges
