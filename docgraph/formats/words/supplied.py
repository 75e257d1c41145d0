"""A page as a words file has it."""

from typing import NamedTuple

from docgraph.document import Segment
from docgraph.formats.orientation import Size


class SuppliedPage(NamedTuple):
    """Its segments are in no order yet."""

    size: Size
    segments: list[Segment]
    # How far a line of text falls across the page, as a fraction of the page's height.
    slope: float = 0.0
    turn: float = 0.0
