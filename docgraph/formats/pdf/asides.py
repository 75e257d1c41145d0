"""Which way a PDF page's text runs, and the text that is apart from it: margins and watermarks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pypdfium2.raw as pdfium_c

from docgraph.document import Box, Segment
from docgraph.formats.pdf.drawings import IMAGE, Drawings
from docgraph.formats.pdf.frame import Frame, meetings, moved, sides, turning
from docgraph.formats.pdf.segments import read_text
from docgraph.formats.segments import Arrange

# Degrees by which text may slant against the body and still be part of it.
_SLANT = 3.0
# Degrees by which a whole page may be askew.
_SKEW = 8.0
_MARGIN = 0.1
# A watermark is this many times the size of the body's text, or is printed this many times.
_LARGE, _TILED = 2.2, 4
# The share of the page's height, each side of its middle, in which large text is no heading.
CENTRAL = 0.3
# In points: smaller text is not large, however small the rest is.
_LEAST_SIZE = 20


def find_body(drawings: Drawings) -> tuple[int, np.ndarray]:
    """The rotation that makes the page upright, and the rows of the text that is not its body."""
    shown, rows = drawings.page.get_rotation(), drawings.live_texts()
    if not len(rows):
        return shown, rows
    marks = _watermarks(drawings, rows)
    angles = drawings.angles[rows]
    quarters = np.round(angles / 90).astype(int) % 4
    slants = _between(angles, quarters * 90)
    if not marks.any() and np.abs(slants).max() < _SLANT / 2 and (quarters * 90 == shown).all():
        return shown, rows[:0]
    votes = np.where(marks | (np.abs(slants) > _SKEW), 0.0, _votes(drawings, rows, quarters, shown))
    if not votes.any():
        return shown, rows
    shares = np.bincount(quarters, votes, 4) / votes.sum()
    quarter = shown // 90 if shares[shown // 90] >= 0.3 else int(shares.argmax())
    body = (quarters == quarter) & (votes > 0)
    slant = np.quantile(slants[body], 0.5, weights=votes[body], method="inverted_cdf")
    return quarter * 90, rows[marks | (np.abs(_between(angles, quarter * 90 + slant)) > _SLANT)]


def find_asides(drawings: Drawings) -> np.ndarray:
    """The rows of the text that is not level on the page as it is turned now, or is a watermark."""
    rows = drawings.live_texts()
    slants = _between(drawings.angles[rows], drawings.page.get_rotation())
    return rows[
        (np.abs(slants) > _SLANT) | (_pale(drawings, rows) & (drawings.sizes[rows] > _LEAST_SIZE))
    ]


def read_asides(drawings: Drawings, rows: np.ndarray, arrange: Arrange) -> list[Segment]:
    """Read switched-off text, each direction in its own order. What repeats is given once."""
    if not len(rows):
        return []
    found: dict[str, Segment] = {}
    with drawings.switched(drawings.live_texts(), on=False):
        directions = np.round(_between(drawings.angles[rows], 0) / _SLANT)
        for direction in np.unique(directions):
            for segment in _read_level(drawings, rows[directions == direction], arrange):
                found.setdefault(segment.text, segment)
    return list(found.values())


def _read_level(drawings: Drawings, rows: np.ndarray, arrange: Arrange) -> Iterator[Segment]:
    frame = Frame(drawings.page)
    degrees = float(np.median(drawings.angles[rows])) - frame.rotation
    drawings.move(rows, turning(-degrees, frame.centre))
    with drawings.switched(rows, on=True):
        segments = read_text(frame, body=False, bounded=False).segments
    drawings.move(rows, turning(degrees, frame.centre))
    back = turning(-degrees, (frame.width / 2, frame.height / 2))
    for segment in (segment for line in arrange(segments) for segment in line):
        places = moved(np.array([word.box for word in segment.words]) * (frame.size * 2), back)
        if frame.holds(places).any():
            boxes = frame.boxes(places)
            words = (word._replace(box=box) for word, box in zip(segment.words, boxes, strict=True))
            yield replace(segment, box=Box.around(boxes), words=tuple(words))


def _between(angles: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    return (angles - others + 180) % 360 - 180


def _lengths(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    """About how many letters each has."""
    return 2 * sides(drawings.bounds[rows]).max(axis=1) / np.maximum(drawings.sizes[rows], 1) + 0.01


def _copies(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    """How many words of just its shape there are, for each. Single letters count as one."""
    shapes = np.round(sides(drawings.bounds[rows]), 1) @ (1, 1j)
    _, which, counts = np.unique(shapes, return_inverse=True, return_counts=True)
    return np.where(_lengths(drawings, rows) > 3, counts[which], 1)


def _pale(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    colours = drawings.colours[rows]
    darkness = (255 - colours[:, :3] @ (0.3, 0.59, 0.11)) * colours[:, 3] / 255
    return (darkness < 135) | (drawings.modes[rows] == pdfium_c.FPDF_TEXTRENDERMODE_STROKE)


def _votes(drawings: Drawings, rows: np.ndarray, quarters: np.ndarray, shown: int) -> np.ndarray:
    """How much each says about which way is up. A margin counts only on a page that is bare."""
    frame = Frame(drawings.page)
    left, _, right, _ = (frame.place(drawings.bounds[rows]) / frame.width).T
    along_margin = ((right < _MARGIN) | (left > 1 - _MARGIN)) & (quarters % 2 != shown // 90 % 2)
    if along_margin.all() and IMAGE not in drawings.kinds:
        along_margin[:] = False
    votes = _lengths(drawings, rows) / _copies(drawings, rows)
    return np.where(along_margin, 0, np.where(_pale(drawings, rows), 0.1, 1) * votes)


def _watermarks(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    """A mask of the text that is large or tiled, and lies across the rest."""
    sizes, bounds, pale = drawings.sizes[rows], drawings.bounds[rows], _pale(drawings, rows)
    marks = np.zeros(len(rows), bool)
    if pale.all():
        pale = ~pale
    if not pale.any() and sizes.max() <= _LEAST_SIZE:
        return marks
    usual = np.quantile(sizes[~pale], 0.5, method="lower")
    large = sizes > max(_LARGE * usual, _LEAST_SIZE)
    tiled = np.zeros_like(pale)
    if pale.sum() >= _TILED:
        tiled[pale] = _copies(drawings, rows[pale]) >= _TILED
    chosen, rest = np.flatnonzero(large | tiled), np.flatnonzero(~(large | tiled | pale))
    for one, other, shared in meetings(bounds[chosen], bounds[rest]):
        across = (shared > 0.5 * sizes[rest[other], None]).all(axis=1) | (pale & large)[chosen[one]]
        marks[chosen[one[across]]] = True
    if large.any():
        frame = Frame(drawings.page)
        middles = frame.place(bounds)[:, 1::2].mean(axis=1) / frame.height
        marks |= large & pale & (np.abs(middles - 0.5) < CENTRAL)
    if not marks.any():
        return marks
    # Its other tiles and letters, which may have missed the text.
    styles = np.column_stack(
        [drawings.colours[rows], sizes.round(1), drawings.angles[rows].round()]
    )
    style = np.unique(styles, axis=0, return_inverse=True)[1]
    return (large | tiled) & np.isin(style, style[marks])
