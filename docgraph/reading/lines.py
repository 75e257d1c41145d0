"""Segments into lines in reading order."""

from collections.abc import Iterable

from docgraph.document import Box, Segment
from docgraph.formats.segments import Lines
from docgraph.reading.order.addresses import addresses_in_turn
from docgraph.reading.order.placed import Placed, into_lines
from docgraph.reading.order.prose import prose_by_column
from docgraph.reading.order.receipts import receipts_in_turn
from docgraph.reading.order.wrapped_cells import join_wrapped_cells


def arrange(segments: Iterable[Segment], slope: float = 0.0) -> Lines:
    """Group segments whose heights overlap by more than 60% into lines, from top to bottom.

    Receipts, addresses and columns of prose that stand side by side come one after the other, and
    a row with wrapped cells is one line. `slope` is how far a line of text falls from the page's
    left edge to its right, as a fraction of the page's height.
    """
    placed = []
    for segment in segments:
        if segment.text.strip():
            left, top, right, bottom = segment.box
            fall = slope * (left + right) / 2
            placed.append(Placed(Box(left, top - fall, right, bottom - fall), segment))
    lines = into_lines(placed)
    for reorder in (receipts_in_turn, prose_by_column, addresses_in_turn, join_wrapped_cells):
        lines = list(reorder(lines))
    return tuple(tuple(item.segment for item in line) for line in lines)
