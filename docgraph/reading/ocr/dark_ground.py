"""Light print on a dark ground, which Tesseract takes for a picture."""

import cv2
import numpy as np
from PIL import Image

_SIDE = 1500
# Of the page's lightest level.
_DARK = 0.72
# In pixels of a page of that side: the least and most height of a letter, and the least ground.
_LEAST_LETTER, _MOST_LETTER = 5, 120
_LEAST_GROUND = (9, 25)


def dark_on_light(image: Image.Image) -> Image.Image:
    """Redraw each dark page, band or cell that holds light letters. The rest stays as it is."""
    grey = np.array(image)
    scale = min(_SIDE / max(grey.shape), 1.0)
    size = [max(round(side * scale), 1) for side in image.size]
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    light = (small > _DARK * small.max()).astype(np.uint8)
    _, marks, stats, centres = cv2.connectedComponentsWithStats(light)
    widths, heights, areas = stats[:, 2:].T
    enclosed = (heights <= _MOST_LETTER) & (widths <= 8 * heights + 8)
    # Nor is a light cell between dark ones a letter.
    enclosed &= (np.minimum(widths, heights) < 20) | (areas < 0.7 * widths * heights)
    enclosed[0] = True  # All that is dark.
    # This rubs out rules and dark print, and leaves what is solid but for its letters.
    solid = cv2.morphologyEx(
        enclosed[marks].astype(np.uint8), cv2.MORPH_OPEN, np.ones(_LEAST_GROUND, np.uint8)
    )
    _, grounds, bounds, _ = cv2.connectedComponentsWithStats(solid)
    xs, ys = centres[1:].astype(int).T
    owners = np.r_[0, grounds[ys, xs]] * enclosed
    letters = np.bincount(owners[heights >= _LEAST_LETTER], minlength=len(bounds))
    for index in np.flatnonzero(letters[1:] >= 2) + 1:
        left, top, width, height, area = bounds[index]
        window = np.s_[top : top + height, left : left + width]
        inside, own = grounds[window] == index, owners == index
        level = np.median(small[window][inside])
        is_flat = np.mean(np.abs(small[window][inside] - level) < 25) > 0.55
        # A bold heading is solid too, with a few holes in it, but it is no neat box.
        is_box = area > 0.96 * width * height and width > 1.5 * height
        is_ground = is_box or (letters[index] >= 10 and area > 0.6 * width * height)
        if is_ground and is_flat and _is_print(heights[own], areas[own], area):
            corners = np.array([top, top + height, left, left + width]) / scale
            top, bottom, left, right = corners.round().astype(int)
            _redraw(grey[top:bottom, left:right], inside, level)
    return Image.fromarray(grey)


def _is_print(heights: np.ndarray, areas: np.ndarray, ground: int) -> bool:
    """Letters are of a size, and leave most of the ground bare. A photo's light spots are not."""
    tall = heights >= _LEAST_LETTER
    usual = np.median(heights[tall])
    alike = (heights > 0.6 * usual) & (heights < 2.5 * usual)
    return bool(
        tall.mean() > 0.4
        and areas[alike].sum() > 0.6 * areas.sum()
        and ground / 1000 < areas.sum() < 0.4 * ground
    )


def _redraw(patch: np.ndarray, inside: np.ndarray, level: float) -> None:
    """The ground becomes white, and what differs from it either way becomes ink."""
    mask = cv2.resize(inside.astype(np.uint8), patch.shape[::-1], interpolation=cv2.INTER_NEAREST)
    ink = np.abs(np.arange(256) - level) * 255 / max(float(patch.max()) - level, 1)
    redrawn = cv2.LUT(patch, (255 - ink).clip(0, 255).astype(np.uint8))
    # The ground's soft edge would be left as a frame, which Tesseract reads as bars.
    edge = np.ones((5, 5), np.uint8)
    core = cv2.erode(mask, edge, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    patch[cv2.dilate(mask, edge) > 0] = 255
    np.copyto(patch, redrawn, where=core > 0)
