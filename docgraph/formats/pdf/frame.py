"""Places on a PDF page: rectangles in arrays, and the page as a viewer shows it."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from docgraph.document import Box
from docgraph.formats.segments import clamp
from docgraph.formats.transforms import scaled

# Each row is a rectangle: its least x and y, then its greatest.
Rects = np.ndarray

_PAIRS_AT_ONCE = 1 << 20


class Frame:
    """Maps PDF coordinates onto the page as it is shown: cropped, rotated, origin top left."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.page = page
        self.rotation = page.get_rotation()
        self.width, self.height = self.size = page.get_size()
        left, bottom, right, top = page.get_bbox()
        self._order, self._signs, self._shifts = {
            0: ([0, 3, 2, 1], (1, -1), (-left, top)),
            90: ([1, 0, 3, 2], (1, 1), (-bottom, -left)),
            180: ([2, 1, 0, 3], (-1, 1), (right, -bottom)),
            270: ([3, 2, 1, 0], (-1, -1), (top, right)),
        }[self.rotation]
        self.centre = (left + right) / 2, (bottom + top) / 2

    def place(self, rects: Rects) -> Rects:
        """PDF rectangles as left, top, right and bottom, in points."""
        return rects[:, self._order] * (self._signs * 2) + self._shifts * 2

    def holds(self, placed: Rects) -> np.ndarray:
        left, top, right, bottom = placed.T
        return (right > 0) & (bottom > 0) & (left < self.width) & (top < self.height)

    def boxes(self, placed: Rects) -> list[Box]:
        return [clamp(*row) for row in (placed / (self.size * 2)).tolist()]

    def draw(self, scale: float, part: tuple[int, int, int, int] | None = None) -> Image.Image:
        """The page in RGB at `scale` pixels a point, or a part of it, which is given in pixels."""
        left, top, right, bottom = part or (0, 0, *scaled(self.size, scale))
        # pypdfium2 rounds the page's size up, and each margin too.
        across, down = (math.ceil(side * scale) for side in self.size)
        margins = [(edge - 0.5) / scale for edge in (left, down - bottom, across - right, top)]
        bitmap = self.page.render(scale, crop=margins, rev_byteorder=True, limit_image_cache=True)
        with closing(bitmap):
            return bitmap.to_pil().convert("RGB")

    def pixels(self, placed: np.ndarray, scale: float) -> tuple[int, int, int, int]:
        """The pixels of the page that a rectangle touches: at least one."""
        across, down = scaled(self.size, scale)
        left, top = np.clip(np.floor(placed[:2] * scale), 0, (across - 1, down - 1)).tolist()
        right, bottom = np.clip(np.ceil(placed[2:] * scale), (left + 1, top + 1), (across, down))
        return int(left), int(top), int(right), int(bottom)


def around(rects: Rects) -> np.ndarray:
    return np.concatenate([rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)])


def sides(rects: Rects) -> np.ndarray:
    return rects[:, 2:] - rects[:, :2]


def moved(rects: Rects, matrix: np.ndarray) -> Rects:
    """The rectangles around what a PDF matrix (a, b, c, d, e, f) makes of these."""
    corners = rects[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ matrix[:4].reshape(2, 2) + matrix[4:]
    return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)


def turning(degrees: float, centre: tuple[float, float]) -> np.ndarray:
    """The matrix that turns from the x axis towards the y axis."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = centre
    shift = x - x * cosine + y * sine, y - x * sine - y * cosine
    return np.array([cosine, sine, -sine, cosine, *shift])


def meetings(ones: Rects, others: Rects) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """In batches, each pair that overlaps: its row in each, and the sides of what it shares."""
    step = max(_PAIRS_AT_ONCE // max(len(others), 1), 1)
    for start in range(0, len(ones) if len(others) else 0, step):
        some = ones[start : start + step, :, None]
        one, other = np.nonzero(
            (some[:, 1] < others[:, 3])
            & (some[:, 3] > others[:, 1])
            & (some[:, 0] < others[:, 2])
            & (some[:, 2] > others[:, 0])
        )
        one += start
        ends = np.minimum(ones[one, 2:], others[other, 2:])
        yield one, other, ends - np.maximum(ones[one, :2], others[other, :2])
