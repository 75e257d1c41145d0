"""What the ink on a page shows: print that was passed over, and how clear the rest is."""

from collections.abc import Sequence

import cv2
import numpy as np

# Ink is looked at with lines this many pixels high, where a line's words run together.
_LINE = 10
_FAINTEST = 10
_THUMBNAIL, _LEAST_MARKS = 300, 0.01


def missed_print(grey: np.ndarray, read: Sequence[np.ndarray], height: float) -> float:
    """The length in pixels of all that looks like lines of that height, outside the read quads."""
    scale = min(_LINE / height, 1.0)
    depth = _depth(grey, scale)
    covered = np.zeros_like(depth)
    for quad in read:
        cv2.fillConvexPoly(covered, np.round(quad * scale).astype(np.int32), 1)
    # Print that shows through from the back is much fainter than the page's own.
    usual = np.quantile(depth[covered > 0] if covered.any() else depth, 0.9)
    ink = (depth > max(0.2 * usual, _FAINTEST)) & (covered == 0)
    runs = cv2.morphologyEx(ink.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, _LINE), np.uint8))
    # Rules are thinner than print. Logos, stamps and bar codes are taller.
    runs = cv2.morphologyEx(runs, cv2.MORPH_OPEN, np.ones((_LINE // 2, 1), np.uint8))
    _, _, widths, heights, areas = cv2.connectedComponentsWithStats(runs)[2][1:].T
    like_lines = (widths > 3 * _LINE) & (heights < 1.8 * _LINE) & (areas > widths * heights / 2)
    return float(widths[like_lines].sum()) / scale


def lettering(crop: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Which columns of a grey line hold letters, how cleanly ink parts from paper (up to 1), and
    by how many levels."""
    _, marks = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV + cv2.THRESH_OTSU)
    share = cv2.countNonZero(marks) / marks.size
    if share in (0, 1):
        return np.zeros(crop.shape[1], bool), 0.0, 0.0
    mean, spread = (value.item() for value in cv2.meanStdDev(crop))
    contrast = (mean - cv2.mean(crop, marks)[0]) / (1 - share)
    clarity = share * (1 - share) * (contrast / spread) ** 2
    ink = marks != (share > 0.5)
    # Dots, dashes and underlines are low, and the edges may hold parts of other lines.
    margin = len(ink) // 6
    middle = ink[margin : len(ink) - margin]
    if _is_double_rule(middle):
        return np.zeros(crop.shape[1], bool), clarity, contrast
    extent = len(middle) - middle[::-1].argmax(axis=0) - middle.argmax(axis=0)
    return middle.any(axis=0) & (extent > 0.25 * len(ink)), clarity, contrast


def _is_double_rule(ink: np.ndarray) -> bool:
    """Whether it is a row of equals signs: two bars, close together, with next to nothing else."""
    rows = ink.sum(axis=1)
    inked = np.flatnonzero(rows > rows.max() / 4)
    bars = np.split(inked, np.flatnonzero(np.diff(inked) > 1) + 1)
    return (
        len(bars) == 2
        and inked[-1] - inked[0] < 0.6 * len(rows)
        and all(rows[bar].max() > 0.7 * rows.max() for bar in bars)
    )


def is_marked(grey: np.ndarray) -> bool:
    """Whether a page holds more than specks, shadows and a black border."""
    scale = min(_THUMBNAIL / max(grey.shape), 1.0)
    return bool((_depth(grey, scale) > 2 * _FAINTEST).mean() > _LEAST_MARKS)


def _depth(grey: np.ndarray, scale: float) -> np.ndarray:
    """How much darker than the paper near it each pixel of the shrunken page is."""
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((2 * _LINE + 1,) * 2, np.uint8))
