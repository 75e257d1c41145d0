"""Where the next column begins, which is where a column of text ends."""

import numpy as np

from docgraph.fields.places import Places
from docgraph.inference.marks import Marks

# Words begin at one edge if they are this near, across the page.
_NEAR = 0.0007
# An edge is shared by at least so many cells, and this share of them.
_LEAST_CELLS, _LEAST_SHARE = 2.5, 0.3
# What is left of the odds of an end past such an edge, and of one that stops short for no reason.
_OVERRUN, _SHORT = 1e-8, 0.05


def with_ends_at_edges(marks: Marks, places: Places, segments: np.ndarray) -> Marks:
    """Where cells touch, one row may hide the edge that the others show."""
    last = len(segments) - 1
    after = np.minimum(marks.stops, last)
    beside = (marks.stops <= last) & (places.line[after] == places.line[marks.stops - 1])
    edges = _edges(
        places.page_left[after[:, 0]][beside[:, 0]],
        marks.chances[beside[:, 0]],
        marks.chances.sum(),
    )
    # A text that is too long for its column runs under the next.
    overlaid = (np.diff(segments, prepend=-1) == 0) & (
        places.left < np.roll(places.right, 1) - 6 * _NEAR
    )
    at_edge = places.starts_word & (_is_near(places.page_left, edges) | overlaid)
    crossed = np.append(0, at_edge.cumsum())
    overruns = crossed[marks.stops] > crossed[marks.tokens + 1, None]
    stops_short = beside & (segments[after] == segments[marks.stops - 1]) & ~at_edge[after]
    odds = marks.stop_chances * np.where(overruns, _OVERRUN, np.where(stops_short, _SHORT, 1))
    odds *= marks.stop_chances.sum(1, keepdims=True) / (odds.sum(1, keepdims=True) + 1e-300)
    order = np.argsort(-odds, kind="stable")
    stops, chances = (np.take_along_axis(each, order, 1) for each in (marks.stops, odds))
    return marks._replace(stops=stops, stop_chances=chances)


def _edges(lefts: np.ndarray, weights: np.ndarray, cells: float) -> np.ndarray:
    order = lefts.argsort()
    lefts, running = lefts[order], np.append(0, weights[order].cumsum())
    first, stop = lefts.searchsorted([lefts - _NEAR, lefts + _NEAR])
    return lefts[running[stop] - running[first] >= max(_LEAST_CELLS, _LEAST_SHARE * cells)]


def _is_near(lefts: np.ndarray, edges: np.ndarray) -> np.ndarray:
    first, stop = edges.searchsorted([lefts - _NEAR, lefts + _NEAR])
    return stop > first
