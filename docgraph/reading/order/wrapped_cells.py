"""Rows of a table or form in which a cell takes several lines."""

import bisect
import itertools
import statistics
from collections.abc import Iterator

import regex

from docgraph.reading.order.placed import (
    AMOUNT,
    CAPTIONED,
    TOTAL,
    Line,
    Placed,
    around,
    into_columns,
    is_stacked,
)

_MOST_LINES = 12
# In heights of the text: how much more space parts two rows than two lines of a cell.
_PADDING = 0.2
# Of the way to the next cell: a line that stops sooner did not run out of room.
_FULL = 0.6
_LINES_AROUND = 4
_FIRST_WORD = regex.compile(r"\p{Lo}|\S+")
_PHRASE = regex.compile(r"\p{L}\S? \S|\S \p{L}|\p{Lo}{4}|\p{L}-$")
_LONG_TEXT = regex.compile(r"(?:\P{L}*+\p{L}){15}|(?:\P{Lo}*+\p{Lo}){6}")
_UNFINISHED = regex.compile(r"\p{L}|[-/,]$")


def join_wrapped_cells(lines: list[Line]) -> Iterator[Line]:
    """Make one line of a row whose cells would otherwise be cut up by their neighbours."""
    rows: list[range] = []
    for band in _bands(lines):
        if len(band) > 1 and _is_row(lines, band, set_apart=True):
            rows.append(band)
            continue
        for piece in _split(band, [gap > -_PADDING for gap in _gaps(lines, band)]):
            if len(piece) > 1 and _is_row(lines, piece, set_apart=True):
                rows.append(piece)
            else:
                for number in piece:
                    _add_line(rows, lines, number, band)
    for row in rows:
        across = _items(lines, row)
        by_cell = [*itertools.chain(*into_columns(across))] if len(row) > 1 else across
        yield from lines[row.start : row.stop] if by_cell == across else [by_cell]


def _add_line(rows: list[range], lines: list[Line], number: int, band: range) -> None:
    """Where rows are evenly spaced, a line that only goes on with some cells joins its row."""
    opens_band = number == band.start and len(band) > 1
    if rows and not opens_band and len(lines[number]) < len(lines[rows[-1].start]):
        longer = range(rows[-1].start, number + 1)
        # A line with a new cell in it would add a column.
        columns = len(into_columns(_items(lines, longer)))
        if columns == len(into_columns(_items(lines, rows[-1]))) and _is_row(lines, longer):
            rows[-1] = longer
            return
    rows.append(range(number, number + 1))


def _items(lines: list[Line], row: range) -> list[Placed]:
    return [item for number in row for item in lines[number]]


def _gaps(lines: list[Line], band: range) -> list[float]:
    """The space between each line and the next, in heights of the text."""
    if len(band) < 2:
        return []
    gaps = []
    measured = (
        (around(line), [item.box.height for item in line]) for line in lines[band.start : band.stop]
    )
    for (upper, above), (lower, below) in itertools.pairwise(measured):
        gap = (lower.top - upper.bottom) / (statistics.median_low(above + below) or 1)
        # The order goes back up the page at the top of a new column.
        gaps.append(gap if gap > -2 else float("inf"))
    return gaps


def _split(band: range, cuts: list[bool]) -> list[range]:
    starts = [band.start, *itertools.compress(band[1:], cuts), band.stop]
    return [range(*ends) for ends in itertools.pairwise(starts)]


def _bands(lines: list[Line]) -> Iterator[range]:
    """Runs of lines that are as close together as any near them."""
    page = range(len(lines))
    gaps = _gaps(lines, page)
    cuts = []
    for index, gap in enumerate(gaps):
        near = gaps[max(index - 2, 0) : index + 3]
        # Lines that overlap by half belong to different cells, and tell nothing of the spacing.
        tightest = max(min(near), -0.1)
        cuts.append(gap > min(tightest + _PADDING, 1))
    yield from _split(page, cuts)


def _is_row(lines: list[Line], row: range, set_apart: bool = False) -> bool:
    if len(row) > _MOST_LINES:
        return False
    cells = into_columns(_items(lines, row))
    if len(cells) < 2 or not _are_cells(cells):
        return False
    before = lines[max(row.start - _LINES_AROUND, 0) : row.start]
    after = lines[row.stop : row.stop + _LINES_AROUND]
    in_table = any(len(line) == len(cells) for line in after[:2] + before[-2:] * set_apart)
    padded = in_table and set_apart
    last_price = max((n for n, cell in enumerate(cells) if AMOUNT.search(cell[0].text)), default=0)
    for index, cell in enumerate(cells):
        if len(cell) == 1 or (index >= last_price and _is_value(cells, index)):
            continue
        # Anything else could be rows of its own, unless its lines ran out of room.
        if not (in_table or last_price or _is_one_text(cell)):
            return False
        if len(cells) == 2 and not (padded and last_price) and _may_be_captions(*cells):
            return False
        beside = cells[max(index - 1, 0) : index] + cells[index + 1 : index + 2]
        paired = any(len(other) == len(cell) and not _is_one_text(other) for other in beside)
        if paired and not last_price and cell[-1].box.width > 0.8 * cell[0].box.width:
            return False
        room = 0.0
        if index + 1 < len(cells) and not padded:
            room = around(cells[index + 1]).left - around(cell).left
        widest = _column_width(cell[0], before + after)
        least = max(widest, _FULL * room)
        if not all(_ran_out(*pair, least) for pair in itertools.pairwise(cell)):
            return False
    return True


def _are_cells(cells: list[list[Placed]]) -> bool:
    longest = max(cells, key=len)
    _, top, _, bottom = around(longest)
    return (
        len(longest) > 1
        and any(map(_is_one_text, cells))
        and all(top < (box.top + box.bottom) / 2 < bottom for box in map(around, cells))
        and all(_may_go_on(*pair) for cell in cells for pair in itertools.pairwise(cell))
    )


def _is_value(cells: list[list[Placed]], index: int) -> bool:
    """Whether a cell follows its caption. Its lines may then break anywhere, like an address's."""
    if index == 0 or not _is_one_text(caption := cells[index - 1]):
        return False
    if index == len(cells) - 1:
        return True
    # It might be a list of captions itself, with their values on its right.
    cell, beyond = cells[index : index + 2]
    named = caption[-1].is_caption or (index == 1 and _PHRASE.search(cell[0].text) is not None)
    return named and _is_one_text(beyond)


def _may_be_captions(cell: list[Placed], value: list[Placed]) -> bool:
    """Whether the lines under a caption that has a value could be captions that have none."""
    level = value[0].box.top - cell[0].box.top < _PADDING * cell[0].box.height
    return level and not _is_one_text(cell) and not _LONG_TEXT.match(cell[0].text)


def _is_one_text(cell: list[Placed]) -> bool:
    """Whether a column is surely one cell, and not one cell of each of several rows."""
    if len(cell) == 1 or cell[-1].is_caption:
        return True
    return cell[0].text[0].isupper() and all(item.text[0].islower() for item in cell[1:])


def _may_go_on(upper: Placed, lower: Placed) -> bool:
    return (
        is_stacked(upper, lower)
        and _UNFINISHED.search(upper.text) is not None
        and not (upper.is_caption or CAPTIONED.search(lower.text))
        and not any(amount.end() > len(upper.text) - 5 for amount in AMOUNT.finditer(upper.text))
    )


def _ran_out(upper: Placed, lower: Placed, width: float) -> bool:
    """Whether the lower line's first word had no room on the upper, in a cell at least so wide."""
    if AMOUNT.search(lower.text) or CAPTIONED.search(upper.text):
        return False
    if lower.text[0].islower():
        return True
    if TOTAL.match(upper.text) or TOTAL.match(lower.text) or not _PHRASE.search(upper.text):
        return False
    word = _FIRST_WORD.findall(lower.text)[0]
    needed = upper.box.width + (len(word) + 2) * max(lower.letter, upper.letter)
    return needed > max(width, lower.box.width)


def _column_width(item: Placed, lines: list[Line]) -> float:
    """The width of the widest cell that starts where this one does."""
    widths = [0.0]
    for line in lines:
        place = bisect.bisect(line, item.box.left - item.letter, key=lambda other: other.box.left)
        if place < len(line) - 1 and line[place].box.left < item.box.left + item.letter:
            widths.append(line[place].box.width)
    return max(widths)
