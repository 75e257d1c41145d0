"""The report's picture of a page, which is made in the process that reads the page."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from docgraph.document import Page
from docgraph.reading.looks import Look

# Small print stays legible at this size, which is 130 dpi on A4.
LONGEST_SIDE = 1500
# A long receipt is scaled by its area, or it would be too narrow to read.
_USUAL_SHAPE = 1.5
_WEBP_SIDE = 16_383
_GREYS = [round(level / 51) * 51 for level in range(256)]


class _Webp(Look):
    def side_for(self, page: Page) -> int:
        stretch = max(page.height / page.width / _USUAL_SHAPE, 1) ** 0.5
        return min(round(self.longest_side * stretch), _WEBP_SIDE)

    def take(self, image: Image.Image, page: Page) -> Any:
        data = io.BytesIO()
        if page.origin == "text layer" and _is_print(image):
            # Six greys keep type sharp, in half the bytes that lossy compression takes.
            image.convert("L").point(_GREYS).save(data, "WEBP", lossless=True, method=1, quality=20)
        else:
            image.save(data, "WEBP", quality=45, method=2)
        return data.getvalue()


@dataclass(frozen=True)
class Picture(_Webp):
    """A document's `first` pages, or all, each as a data URL."""

    first: int | None

    def wants(self, index: int) -> bool:
        return self.first is None or index < self.first

    def take(self, image: Image.Image, page: Page) -> str:
        return f"data:image/webp;base64,{base64.b64encode(super().take(image, page)).decode()}"


@dataclass(frozen=True)
class OnePicture(_Webp):
    """One page, as the bytes of a WebP file."""

    index: int

    def wants(self, index: int) -> bool:
        return index == self.index


def _is_print(image: Image.Image) -> bool:
    """Whether the page is black type on white, with no colour or photograph to lose."""
    pixels = np.asarray(image.reduce(4))
    return bool(np.ptp(pixels, axis=2).max() < 16 and (pixels > 250).mean() > 0.5)
