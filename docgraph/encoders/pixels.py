"""Page images to the tensors that image encoders take."""

import math
from collections.abc import Sequence

from PIL.Image import Image, Resampling
from torch import Tensor

from docgraph.document import Box


def crop(page: Image, box: Box, height: int, width: int) -> Image:
    """Cut out a box, at least one pixel of it, and stretch it to the given size."""
    left = min(max(math.floor(box.left * page.width), 0), page.width - 1)
    top = min(max(math.floor(box.top * page.height), 0), page.height - 1)
    right = min(max(math.ceil(box.right * page.width), left + 1), page.width)
    bottom = min(max(math.ceil(box.bottom * page.height), top + 1), page.height)
    return page.resize((width, height), Resampling.BILINEAR, box=(left, top, right, bottom))


def normalised(images: Tensor, mean: Sequence[float], std: Sequence[float]) -> Tensor:
    """From RGB bytes as (image, row, column, channel) to (image, channel, row, column)."""
    pixels = images.float() / 255
    return ((pixels - pixels.new_tensor(mean)) / pixels.new_tensor(std)).permute(0, 3, 1, 2)
