"""Two columns of running text."""

import itertools
import statistics
from collections.abc import Iterator

from docgraph.reading.order.placed import Line, Placed, into_lines

_COLUMN_LINES = 6


def prose_by_column(lines: list[Line]) -> Iterator[Line]:
    """Read two columns of prose in turn. Tables and forms, whose rows matter, stay as they are."""
    prose = [item.box for line in lines for item in line if _is_prose(item)]
    lefts = [box.right for box in prose if box.right < 0.56]
    rights = [box.left for box in prose if box.left > 0.44]
    if min(len(lefts), len(rights)) < _COLUMN_LINES:
        yield from lines
        return
    # Just before the right column, because the left one may end raggedly.
    gutter = statistics.quantiles(rights, n=4)[0] - 0.008

    def is_parted(line: Line) -> bool:
        return not any(item.box.left < gutter < item.box.right for item in line)

    for parted, group in itertools.groupby(lines, is_parted):
        band = list(group)
        items = [item for line in band for item in line]
        columns = (
            [item for item in items if item.box.right <= gutter],
            [item for item in items if item.box.right > gutter],
        )
        if parted and all(
            sum(map(_is_prose, column)) >= max(_COLUMN_LINES, len(column) / 2) for column in columns
        ):
            for column in columns:
                yield from into_lines(column)
        else:
            yield from band


def _is_prose(item: Placed) -> bool:
    text = item.segment.text
    return 0.28 < item.box.width < 0.5 and len(text) >= (30 if text.isascii() else 15)
