"""The parts of a PDF page that may show text which its text layer lacks."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from docgraph.document import Box, Segment
from docgraph.formats.pdf.drawings import IMAGE, PATH, Drawings
from docgraph.formats.pdf.frame import Frame, Rects, around, meetings, sides

# Pictures that cover this share of a page may be a pasted scan.
LARGE_PICTURES = 0.12
# A picture with this share of it under text is a background.
_BACKGROUND_COVER = 0.15
_FEW_WORDS, _MANY_PATHS = 12, 20
# In points: the least that holds a word, and the gap between pieces of one picture.
_SHORT_SIDE, _LONG_SIDE, _SEAM = 5, 24, 1.5
_MOST_CUTOUTS, _MOST_PIECES = 8, 2000
_FAINTEST_INK = 24
# In pixels a point.
_COARSEST = 2.0


class Cutout(NamedTuple):
    """A part of the upright page, drawn without its text layer."""

    box: Box
    image: Image.Image


def is_scan(drawings: Drawings, pictures: list[Box], segments: list[Segment], noted: bool) -> bool:
    """Whether the whole page is worth OCR: it has a scan on it, or little but curves."""
    if sum(len(segment.words) for segment in segments) < _FEW_WORDS:
        paths = int((drawings.kinds == PATH).sum())
        return bool(pictures) or (paths >= _MANY_PATHS if segments else paths > 0 or noted)
    if sum(picture.width * picture.height for picture in pictures) <= LARGE_PICTURES:
        return False
    unread = 0.0
    for picture in pictures:
        area = picture.width * picture.height
        # A tiny picture cannot be a background, and a page may have thousands.
        if area < 0.01 or _text_over(picture, segments) < _BACKGROUND_COVER * area:
            unread += area
    return unread > LARGE_PICTURES


def cut_out(drawings: Drawings, areas: Rects, scale: float) -> list[Cutout]:
    """Draw those of the areas, in PDF coordinates, that have room for a word and are not blank."""
    frame = Frame(drawings.page)
    placed = frame.place(areas).clip(0, frame.size * 2)
    placed = _joined(placed[sides(placed).min(axis=1) > 0])
    lengths = np.sort(sides(placed))
    placed = placed[(lengths[:, 0] >= _SHORT_SIDE) & (lengths[:, 1] >= _LONG_SIDE)]
    if not len(placed):
        return []
    if len(placed) > _MOST_CUTOUTS:
        placed = around(placed)[None]
    cutouts = []
    with drawings.switched(drawings.live_texts(), on=False):
        for area in placed:
            fitting = _fitting_scale(drawings, frame, area, scale)
            part = frame.pixels(area, fitting)
            image = frame.draw(fitting, part)
            if max(high - low for low, high in image.getextrema()) >= _FAINTEST_INK:  # type: ignore[misc]
                cutouts.append(Cutout(frame.boxes(np.array([part]) / fitting)[0], image))
    return cutouts


def _fitting_scale(drawings: Drawings, frame: Frame, area: np.ndarray, scale: float) -> float:
    """A coarse picture gains nothing from many more pixels than it has."""
    rows = np.flatnonzero(drawings.kinds == IMAGE)
    placed = frame.place(drawings.bounds[rows])
    same = np.flatnonzero(np.abs(placed - area).max(axis=1) < 1)
    if not len(same):
        return scale
    pixels = drawings.picture_sizes(rows[same]).prod(axis=1).max()
    return min(max(float(pixels / (area[2:] - area[:2]).prod()) ** 0.5, _COARSEST), scale)


def _joined(rects: Rects) -> Rects:
    """The rectangles around those that touch: a picture may be stored in strips."""
    if len(rects) > _MOST_PIECES:
        return around(rects)[None]
    while len(rects) > 1:
        group = np.arange(len(rects))
        for one, other, _ in meetings(rects + np.array([-1, -1, 1, 1]) * _SEAM, rects):
            np.minimum.at(group, one, other)
        while (group[group] != group).any():
            group = group[group]
        if len(names := np.unique(group)) == len(rects):
            break
        rects = np.array([around(rects[group == name]) for name in names])
    return rects


def _text_over(picture: Box, segments: list[Segment]) -> float:
    return sum(
        max(min(picture.right, right) - max(picture.left, left), 0)
        * max(min(picture.bottom, bottom) - max(picture.top, top), 0)
        for left, top, right, bottom in (segment.box for segment in segments)
    )
