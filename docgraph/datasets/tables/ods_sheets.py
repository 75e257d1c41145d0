"""The sheets of an .ods file, the format of LibreOffice.

A cell holds its value and the text that it shows, which tells the zeros of a code or an amount.
"""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse

from docgraph.datasets.tables.text import MAX_COLUMNS, MAX_ROWS, too_large
from docgraph.datasets.tables.workbook import (
    Cell,
    Merge,
    Sheet,
    check_archive,
    check_unpacked,
    no_result,
)

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_BYTES_A_CELL = 40  # about the least that a cell takes when it is written out


class _Run(NamedTuple):
    """Equal cells are stored once, with their numbers of rows and columns."""

    first: Cell
    down: int
    across: int


@contextmanager
def open_sheets(path: Path) -> Iterator[list[Sheet]]:
    check_archive(path)
    sheets, hidden_styles, number = [], set(), 1
    rows: list[list[_Run]] = []
    merges: list[Merge] = []
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as source:
        for _, element in iterparse(source):
            if element.tag == f"{_TABLE}table-row":
                down = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                if runs := list(_runs(path, element, number, down, merges)):
                    rows.append(runs)
                number += down
                element.clear()
            elif element.tag == f"{_TABLE}table":
                visible = element.get(f"{_TABLE}style-name") not in hidden_styles
                name = element.get(f"{_TABLE}name", "")
                sheets.append(Sheet(name, visible, partial(_cells, path, rows), merges.copy))
                rows, merges, number = [], [], 1
            elif element.find(f"{_STYLE}table-properties[@{_TABLE}display='false']") is not None:
                hidden_styles.add(element.get(f"{_STYLE}name"))
    yield sheets


def _runs(path: Path, row: Element, number: int, down: int, merges: list[Merge]) -> Iterator[_Run]:
    column = 1
    for cell in row:
        across = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        shown = " ".join(_text(paragraph) for paragraph in cell.iterfind(f"{_TEXT}p"))
        kind = cell.get(f"{_OFFICE}value-type")
        if cell.get(f"{_TABLE}formula") and not kind and not len(cell):
            raise no_result(path, f"row {number}, column {column},")
        # A merge may cover a cell that still holds something, which nobody sees.
        if cell.tag == f"{_TABLE}table-cell" and (shown or kind):
            yield _Run(Cell(number, column, *_value(cell, kind, shown)), down, across)
            wide, high = (
                int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("columns", "rows")
            )
            if wide * high > 1:
                merges.append(Merge(column, number, column + wide - 1, number + high - 1))
        column += across


def _text(element: Element) -> str:
    if element.tag in _SPACES:
        return " "
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _value(cell: Element, kind: str | None, shown: str) -> tuple[object, str]:
    """The value, and the number format with which Excel would show it so."""
    if cell.get(f"{_CALC}value-type") == "error":
        return "#VALUE!", ""
    match kind:
        case "float" | "currency" | "percentage":
            return _number(Decimal(cell.attrib[f"{_OFFICE}value"]), kind, shown)
        case "date":
            moment = datetime.datetime.fromisoformat(cell.attrib[f"{_OFFICE}date-value"])
            return moment, "h" * (":" in shown)
        case "boolean":
            return cell.get(f"{_OFFICE}boolean-value") == "true", ""
    return shown or cell.get(f"{_OFFICE}string-value", ""), ""


def _number(value: Decimal, kind: str, shown: str) -> tuple[object, str]:
    percent = "%" * (kind == "percentage")
    digits = Decimal(re.sub("[^0-9]", "", shown) or "NaN")
    size = abs(value).scaleb(2 if percent else 0)
    if kind == "float" and digits == value and not re.search(r"[.,'’\s]", shown):
        # A code, such as 00123 or INV-0042. Its length is checked as any number's is.
        return float(value), "".join("0" if mark.isdigit() else f"\\{mark}" for mark in shown)
    decimals = re.search(r"[.,](\d+)\D*$", shown)
    # In 1,209 the mark is no decimal one, and 9.13 may be a rounded 9.125.
    places = len(decimals[1]) if decimals and digits.scaleb(-len(decimals[1])) == size else 0
    return float(value), f"0.{'0' * places}{percent}"


def _cells(path: Path, rows: list[list[_Run]]) -> Iterator[Cell]:
    size = 0
    for runs in rows:
        first, down, _ = runs[0]
        if first.row + down > 2 * MAX_ROWS or sum(run.across for run in runs) > MAX_COLUMNS:
            raise too_large(path, f"{MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns")
        size += down * sum(run.across * (_BYTES_A_CELL + len(str(run.first.value))) for run in runs)
        check_unpacked(path, size)
        for number in range(first.row, first.row + down):
            for (_, start, value, number_format), _, across in runs:
                for column in range(start, start + across):
                    yield Cell(number, column, value, number_format)
