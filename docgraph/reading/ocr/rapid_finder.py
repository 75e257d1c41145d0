"""Finding a page's lines, with the detector looking no closer than the print needs."""

import itertools
import math
import statistics

import cv2
import numpy as np

from docgraph.reading.ocr.quads import sides
from docgraph.reading.ocr.rapid_networks import text_chances

_STRIDE = 32
# In pixels. The detector holds over 100 bytes for each that it is shown.
_MOST_AT_ONCE, _OVERLAP = 1_300_000, 2 * _STRIDE
# The detector needs small letters, and lines, about this many pixels high to keep them apart.
_GOOD_LETTER, _SMALLEST_ROW = 9, 7
_SMALL_LINE, _GOOD_LINE = 13, 22
_MOST_ENLARGEMENT, _MOST_PIXELS = 2.0, 5e6
_FAINTEST_INK, _LEAST_LETTER = 20, 5
# The detector marks a line's core. These are the chances at its edge and over all of it.
_EDGE, _CORE = 0.4, 0.5
# How much a core is grown, along the line and across it, in thicknesses of a long one.
_LONGER, _THICKER = 2.1, 1.7
_THINNEST = 2


def find_lines(pixels: np.ndarray, grey: np.ndarray, megapixels: float) -> list[np.ndarray]:
    """Each line's corners, clockwise from the top left."""
    # The detector misses a word that is alone on a page, unless the margins are cut off.
    left, top, right, bottom = _inked(grey)
    inked = pixels[top:bottom, left:right]
    area = (right - left) * (bottom - top)
    largest = min(math.sqrt(megapixels * 1e6 / max(area, grey.size / 2)), _MOST_ENLARGEMENT)
    scale = min(_scale_needed(grey[top:bottom, left:right]), largest)
    quads = _detect(inked, scale)
    # Most pages are done at the first size. Small print gets a second, closer look.
    height = statistics.median([min(sides(quad)) for quad in quads] or [1])
    closer = min(_GOOD_LINE / height, math.sqrt(_MOST_PIXELS / area), _MOST_ENLARGEMENT)
    if height * scale < _SMALL_LINE and closer > 1.2 * scale:
        quads = _detect(inked, closer)
    corner = np.array([left, top], np.float32)
    return [quad + corner for quad in quads]


def _inked(grey: np.ndarray) -> tuple[int, int, int, int]:
    """The bounds of all that differs from the paper, with a margin."""
    height, width = grey.shape
    paper = int(np.bincount(grey[::4, ::4].ravel()).argmax())
    is_ink = np.abs(np.arange(256) - paper) > _FAINTEST_INK
    left, top, across, down = cv2.boundingRect(cv2.LUT(grey, is_ink.astype(np.uint8)))
    if not across:
        return 0, 0, width, height
    margin = max(width, height) // 25
    return (
        max(left - margin, 0),
        max(top - margin, 0),
        min(left + across + margin, width),
        min(top + down + margin, height),
    )


def _scale_needed(grey: np.ndarray) -> float:
    """The least scale that suits most of the letters, and the page's smallest row of them."""
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 15)
    boxes = _boxes(ink)
    widths, heights = boxes[:, 2:].T
    letters = boxes[(heights >= _LEAST_LETTER) & (widths < 3 * heights) & (heights < 8 * widths)]
    if not len(letters):
        return math.inf
    small = np.quantile(letters[:, 3], 0.3, weights=letters[:, 3], method="inverted_cdf")
    rows = np.zeros_like(ink)
    for left, top, width, height in letters[letters[:, 3] < 3 * small].tolist():
        rows[top : top + height, max(left - height // 2, 0) : left + width + height // 2] = 1
    widths, heights = _boxes(rows)[:, 2:].T
    smallest = heights[widths > 5 * heights].min(initial=len(grey))
    return float(max(_GOOD_LETTER / small, _SMALLEST_ROW / smallest))


def _boxes(mask: np.ndarray) -> np.ndarray:
    """Each patch's left, top, width and height."""
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    # The outline of a hole runs the other way round.
    outer = [outline for outline in outlines if cv2.contourArea(outline, oriented=True) <= 0]
    return np.array([cv2.boundingRect(outline) for outline in outer], int).reshape(-1, 4)


def _detect(pixels: np.ndarray, scale: float) -> list[np.ndarray]:
    size = np.array(pixels.shape[1::-1])
    shown = np.maximum(np.rint(size * scale / _STRIDE), 1).astype(int) * _STRIDE
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    chances = _in_strips(cv2.resize(pixels, shown.tolist(), interpolation=way))
    # A core that breaks at a wide space would give two lines that overlap, and a letter twice.
    cores = cv2.morphologyEx(
        (chances > _EDGE).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)
    )
    quads = []
    for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), core, angle = cv2.minAreaRect(outline)
        if min(core) < _THINNEST or _mean_within(chances, outline) < _CORE:
            continue
        unit = math.prod(core) / sum(core)
        grown = [side + unit * (_LONGER if side > min(core) else _THICKER) for side in core]
        corners = cv2.boxPoints(((x + 0.5, y + 0.5), grown, angle))
        quads.append(_clockwise(corners * (size / shown)))
    return quads


def _in_strips(pixels: np.ndarray) -> np.ndarray:
    """`text_chances`, from overlapping strips across the longer side where the image is large."""
    height, width = pixels.shape[:2]
    if height * width <= _MOST_AT_ONCE:
        return text_chances(pixels)
    chances = np.empty((height, width), np.float32)
    axis = int(width > height)
    rows, filled = pixels.swapaxes(0, axis), chances.swapaxes(0, axis)
    most = max(_MOST_AT_ONCE // rows.shape[1] - 2 * _OVERLAP, 2 * _OVERLAP) // _STRIDE
    units = len(rows) // _STRIDE
    edges = np.linspace(0, units, math.ceil(units / most) + 1).round().astype(int) * _STRIDE
    for start, end in itertools.pairwise(edges):
        first = max(start - _OVERLAP, 0)
        strip = text_chances(rows[first : end + _OVERLAP].swapaxes(0, axis)).swapaxes(0, axis)
        filled[start:end] = strip[start - first : end - first]
    return chances


def _mean_within(chances: np.ndarray, outline: np.ndarray) -> float:
    left, top, width, height = cv2.boundingRect(outline)
    inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], 1, offset=(-left, -top))
    return cv2.mean(chances[top : top + height, left : left + width], inside)[0]


def _clockwise(corners: np.ndarray) -> np.ndarray:
    """A rectangle's clockwise corners, from the start of the side that runs most rightward."""
    runs = np.roll(corners, -1, axis=0) - corners
    start = int((runs[:, 0] / np.hypot(*runs.T)).argmax())
    return np.roll(corners, -start, axis=0).astype(np.float32)
