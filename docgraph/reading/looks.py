"""What may be asked of a page's picture while the page is read."""

from dataclasses import dataclass
from typing import Any

from PIL import Image

from docgraph.document import Page


@dataclass(frozen=True)
class Look:
    """Takes the page itself. A subclass takes less, and its result is in `Document.sights`.

    It runs in a reading process, so its module should not import torch.
    """

    longest_side: int

    def wants(self, index: int) -> bool:
        return True

    def side_for(self, page: Page) -> int:
        return self.longest_side

    def take(self, image: Image.Image, page: Page) -> Any:
        """Something to pickle. `image` is RGB, upright as the boxes are, and never enlarged."""
        return image


@dataclass(frozen=True)
class Square(Look):
    """The page, stretched to a square."""

    side: int

    def take(self, image: Image.Image, page: Page) -> Image.Image:
        return image.resize((self.side, self.side), Image.Resampling.BILINEAR)
