"""Where each segment stands, as numbers that depend little on the scan's margins and size."""

from typing import Any

import numpy as np

from docgraph.document import WHOLE_PAGE, Document, Page

# The first four columns are the box on the page.
GEOMETRY_WIDTH = 19
TINY = 1e-4
_FROM_RIGHT = 5
# A line that stops within this share of the text's width from its right edge is full.
_FULL_LINE = 0.1


def segment_geometry(document: Document) -> np.ndarray:
    """Return a row for the whole document, then one for each segment."""
    whole = np.zeros((1, GEOMETRY_WIDTH))
    whole[0, :4], whole[0, -1] = WHOLE_PAGE, 1
    rows, lines_before = [whole], 0
    for number, page in enumerate(document.pages):
        if not page.lines:
            continue
        lines = np.arange(len(page.lines)).repeat([len(line) for line in page.lines])
        in_document = np.broadcast_arrays(
            1 / (1 + (lines_before + lines) / 4),
            number == 0,
            number == len(document.pages) - 1,
            number / len(document.pages),
            0,
        )
        rows.append(np.column_stack([*_on_page(page, lines), *in_document]))
        lines_before += len(page.lines)
    return np.concatenate(rows, dtype=np.float32)


def stops_short(geometry: Any) -> Any:
    """For each segment, whether it ends by choice, and not because the line was full."""
    return geometry[:, _FROM_RIGHT] > _FULL_LINE


def _on_page(page: Page, lines: np.ndarray) -> list[np.ndarray]:
    left, top, right, bottom = np.array([segment.box for segment in page.segments]).T
    text_width = max(right.max() - left.min(), TINY)
    text_height = max(bottom.max() - top.min(), TINY)
    height = np.maximum(bottom - top, TINY)
    letter = np.maximum(right - left, TINY) / [len(segment.text) for segment in page.segments]
    line_starts = np.searchsorted(lines, np.arange(len(page.lines)))
    line_tops = np.minimum.reduceat(top, line_starts)
    line_bottoms = np.maximum.reduceat(bottom, line_starts)
    gaps = np.tanh((line_tops[1:] - line_bottoms[:-1]) / np.median(height) / 2)
    from_left, from_right = (left - left.min()) / text_width, (right.max() - right) / text_width
    return [
        left,
        top,
        right,
        bottom,
        from_left,
        from_right,
        np.abs(from_left - from_right),
        (top - top.min()) / text_height,
        lines / len(page.lines),
        np.log(height / np.median(height)).clip(-2, 2),
        np.log(letter / np.median(letter)).clip(-2, 2),
        np.append(1, gaps)[lines],
        np.append(gaps, 1)[lines],
        1 / np.bincount(lines)[lines],
    ]
