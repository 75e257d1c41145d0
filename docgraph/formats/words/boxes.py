"""ICDAR box files: a row has the four corners of a box in pixels, and then the text."""

import math
import re
import statistics

from docgraph.formats.orientation import Orientation, Size
from docgraph.formats.segments import clamp, segment_from_text
from docgraph.formats.words.supplied import SuppliedPage

_CORNERS = 8
_MOST_LEADING = 3
_NUMBER = re.compile(r" ?-?\d+(\.\d+)?")
_CONFIDENCE = re.compile(r" ?(0\.\d+|1\.0+)")
# With fewer rows, every text may hold a comma by chance.
_ENOUGH_ROWS = 4


def numbers(cells: list[str], count: int, row: int) -> list[float]:
    try:
        found = [float(cell) for cell in cells[:count]]
    except ValueError:
        found = []
    if len(found) < count or not all(map(math.isfinite, found)):
        raise ValueError(f"line {row} does not start with {count} numbers")
    return found


def box_page(rows: list[tuple[int, str]], size: Size, orientation: Orientation) -> SuppliedPage:
    """Takes numbered rows, and the page's size as it is shown. Other columns are left out."""
    table = [(number, row.split(",")) for number, row in rows]
    start = min(range(_MOST_LEADING + 1), key=lambda start: _misshapen(table, start))
    quads = [numbers(cells[start:], _CORNERS, number) for number, cells in table]
    texts = _texts([cells[start + _CORNERS :] for _, cells in table])
    width, height = orientation.size(size)
    segments, slopes, outside = [], [], 0
    for quad, text in zip(quads, texts, strict=True):
        pairs = zip(quad[::2], quad[1::2], strict=True)
        xs, ys = zip(*(orientation.point(x / width, y / height) for x, y in pairs), strict=True)
        outside += min(quad[::2]) >= width or min(quad[1::2]) >= height
        # The first edge runs along the text, unless the corners follow a sideways image.
        end = 1 if abs(xs[1] - xs[0]) >= abs(xs[3] - xs[0]) else 3
        if xs[end] != xs[0]:
            slopes.append((ys[end] - ys[0]) / (xs[end] - xs[0]))
        segments.append(segment_from_text(text, clamp(min(xs), min(ys), max(xs), max(ys))))
    if outside > len(segments) / 4:
        raise ValueError(f"its boxes lie outside the page, which is {width:.0f} x {height:.0f}")
    return SuppliedPage(size, segments, statistics.median(slopes or [0.0]))


def _misshapen(table: list[tuple[int, list[str]]], start: int) -> float:
    """How far from parallelograms the boxes are, if their corners begin at this column."""
    errors = []
    for number, cells in table:
        try:
            quad = numbers(cells[start:], _CORNERS, number)
        except ValueError:
            errors.append(math.inf)
            continue
        a, b, c, d = map(complex, quad[::2], quad[1::2])
        # The corners may go round the box, or row by row.
        errors.append(min(abs(a + c - b - d), abs(a + d - b - c)) / (abs(a - c) + abs(b - d) + 1))
    return round(statistics.median(errors or [0.0]), 1)


def _texts(rows: list[list[str]]) -> list[str]:
    """A text may hold commas, so another column shows only in that every row has it."""
    while rows and all(len(cells) > 1 for cells in rows):
        firsts, lasts = [cells[0] for cells in rows], [cells[-1] for cells in rows]
        if all(map(_is_one_text, rows)):
            break
        first, last = _unlike_text(firsts), _unlike_text(lasts)
        if first != last:
            rows = [cells[1:] if first > last else cells[:-1] for cells in rows]
        elif first and all(len(cells) > 2 for cells in rows):
            rows = [cells[:-1] for cells in rows]
        elif first or len(rows) >= _ENOUGH_ROWS:
            raise ValueError("it has a column beside the text, and either could be the text")
        else:
            break
    return [_unquoted(",".join(cells)) for cells in rows]


def _is_one_text(cells: list[str]) -> bool:
    """Whether all its commas are those of prose or of a number, or are in quotation marks."""
    text = ",".join(cells)
    if _CONFIDENCE.fullmatch(cells[-1]):
        return False
    return _unquoted(text) != text or not re.search(r"(?<!\d),(?! )|,(?![\d ])", text)


def _unlike_text(column: list[str]) -> int:
    """How surely a column holds scores, ids or a few classes, from 0 to 2."""
    if not any(column) or all(map(_CONFIDENCE.fullmatch, column)):
        return 2
    if len(column) > 1 and all(map(_NUMBER.fullmatch, column)):
        return 1
    return int(len(set(column)) <= len(column) / 2)


def _unquoted(text: str) -> str:
    """A spreadsheet saves a text that holds a comma in quotation marks."""
    is_quoted = "," in text and re.fullmatch(r'"(?:[^"]|"")*"', text)
    return text[1:-1].replace('""', '"') if is_quoted else text
