"""Read a CSV or TSV file. The separator is the one that gives a header with a `file` column."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from docgraph.datasets.tables.grid import (
    HEADER_WITHIN,
    Record,
    grid_records,
    is_file_alone,
    is_header,
    no_header,
)
from docgraph.datasets.tables.text import MAX_ROWS, read_text, too_large
from docgraph.errors import DataError
from docgraph.spreadsheets import unguarded

SEPARATORS = ",;\t|"


def read_csv(path: Path) -> Iterator[Record]:
    text = read_text(path)
    lines = io.StringIO(text)
    first, separator = find_header(path, lines)
    rows: list[tuple[int, list[str]]] = []
    number = first - 1
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, first):
            if any(cell.strip() for cell in cells):
                rows.append((number, [unguarded(cell) for cell in cells]))
            if len(rows) > MAX_ROWS + 1:
                raise too_large(path, f"{MAX_ROWS:,} rows")
    except csv.Error as error:
        raise DataError(
            f"{path} row {number + 1} cannot be read ({error}). Look for a quotation mark that is "
            'not closed; inside a quoted cell, write each one twice: "".'
        ) from None
    _check_widths(path, rows, separator)
    if not text.endswith("\n"):
        _check_whole(path, rows[0][1], *rows[-1])
    return grid_records(path, rows)


def find_header(path: Path, lines: io.StringIO) -> tuple[int, str]:
    """The header's row number and separator. `lines` is left at its start."""
    alone = None
    for number in range(1, HEADER_WITHIN + 1):
        start = lines.tell()
        line = lines.readline(csv.field_size_limit())
        readings = {
            separator: next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            for separator in SEPARATORS
        }
        if fitting := [separator for separator, cells in readings.items() if is_header(cells)]:
            lines.seek(start)
            return number, max(fitting, key=lambda separator: len(readings[separator]))
        if not alone and (fitting := [each for each in readings if is_file_alone(readings[each])]):
            alone = start, number, fitting[0]
    if not alone:
        raise no_header(path)
    lines.seek(alone[0])
    return alone[1:]


def _check_whole(path: Path, header: list[str], number: int, cells: list[str]) -> None:
    """The cells that a cut-off file lacks would say that its last document lacks their fields."""
    if any(name.strip() for name in header[len(cells) :]):
        raise DataError(
            f"{path} ends in the middle of row {number}, which has {len(cells)} cells where the "
            f"header has {len(header)}. If the file was cut off, copy it again. If the other "
            "cells are empty, end the row with a line break."
        )


def _check_widths(path: Path, rows: list[tuple[int, list[str]]], separator: str) -> None:
    """A separator in an unquoted value shifts the cells after it, even if the last is empty."""
    width = len(rows[0][1])
    widths = Counter(len(cells) for _, cells in rows[1:])
    for number, cells in rows[1:]:
        every_row_is_padded = len(widths) == 1 and not "".join(cells[width:]).strip()
        if len(cells) > width and not every_row_is_padded:
            raise DataError(
                f"{path} row {number} has {len(cells)} cells, but the header has {width}. "
                f'Put a value that holds {separator!r} in quotes, like "1{separator}209".'
            )
