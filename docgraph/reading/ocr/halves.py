"""Parting a page between two of its lines, so that two cores can read it."""

from itertools import pairwise

import cv2
import numpy as np
from PIL import Image

_SIDE = 800
# Ink is so much darker than the square around it, which finds print in shade too.
_FAINTEST_INK, _SQUARE = 15, 31
# In pixels of a page of that side. Specks and rules are lower, and pictures higher.
_LEAST_LETTER, _MOST_LETTER = 4, 30
# In heights of its letters, about three lines. Less print is read too quickly to gain anything.
_LEAST_PRINT = 150
# Each half's share of the print.
_LEAST_SHARE = 0.3
# A frame, a rule or a scanner's border may be in the way, but no line of print.
_MOST_CROSSINGS = 4
# What a step of the seam costs, where one through ink costs 1.
_NEAR_INK, _UNEVEN, _SLOPE = 0.05, 0.3, 0.002


def halves(image: Image.Image) -> list[Image.Image]:
    """Two copies of a grey page, one blank below a seam and one above; or else the page alone."""
    grey = np.asarray(image)
    scale = min(_SIDE / max(grey.shape), 1.0)
    size = [max(round(side * scale), 1) for side in image.size]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    ink = small < cv2.blur(small, (_SQUARE, _SQUARE)).astype(np.int16) - _FAINTEST_INK
    printed = _print_by_row(ink).cumsum()
    if printed[-1] < _LEAST_PRINT:
        return [image]
    uneven = np.abs(printed / printed[-1] - 0.5)
    rows = np.flatnonzero(uneven <= 0.5 - _LEAST_SHARE)
    if not len(rows):
        return [image]
    near = cv2.GaussianBlur(ink.astype(np.float32), (9, 9), 0)
    seam = rows[_cheapest_path((ink + _NEAR_INK * near + _UNEVEN * uneven[:, None] ** 2)[rows])]
    crossed = ink[seam, np.arange(len(seam))]
    if np.count_nonzero(crossed[1:] > crossed[:-1]) > _MOST_CROSSINGS:
        return [image]
    columns = np.arange(image.width) * len(seam) // image.width
    above = np.arange(image.height)[:, None] < (seam[columns] + 0.5) * len(grey) / len(small)
    paper = np.uint8(np.median(small[::4, ::4]))
    return [Image.fromarray(np.where(own, grey, paper)) for own in (above, ~above)]


def _print_by_row(ink: np.ndarray) -> np.ndarray:
    """Print takes as long to read as it is wide, in heights of its letters."""
    _, tops, widths, heights, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:].T
    is_print = (heights >= _LEAST_LETTER) & (heights <= _MOST_LETTER)
    return np.bincount(tops + heights // 2, is_print * widths / heights, minlength=len(ink))


def _cheapest_path(costs: np.ndarray) -> list[int]:
    """A row for each column. It can bend, as columns of print seldom have their gaps in line."""
    totals = np.pad(costs.T, ((0, 0), (1, 1)), constant_values=np.inf)
    for before, here in pairwise(totals):
        here[1:-1] += np.minimum(before[1:-1], np.minimum(before[:-2], before[2:]) + _SLOPE)
    path = [int(totals[-1].argmin())]
    for before in totals[-2::-1]:
        row = path[-1]
        path.append(row - 1 + int(np.add(before[row - 1 : row + 2], (_SLOPE, 0, _SLOPE)).argmin()))
    return [row - 1 for row in reversed(path)]
