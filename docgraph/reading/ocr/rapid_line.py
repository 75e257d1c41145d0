"""Reading one line: a cheap glance at all of it, then closer looks at what is in doubt."""

from typing import NamedTuple

import cv2
import numpy as np

from docgraph.reading.ocr.quads import sides
from docgraph.reading.ocr.rapid_networks import STEP, sign_scores
from docgraph.reading.ocr.rapid_signs import (
    Line,
    Mark,
    likeliest,
    marks_from,
    paired,
    voted,
)


class _Look(NamedTuple):
    """One way to show the recogniser a line. Different ways make different mistakes."""

    height: int
    # The share of the quad's height that is left off above, and again below.
    trim: float
    width: float = 1.0
    # In pixels. It joins the dots of a dot-matrix letter and the pieces of a worn one.
    blur: float = 0.0
    votes: float = 1.0
    # Narrow print is widened to so many steps for each upright stroke, or letters would drop out.
    pitch: float = 1.5


_GLANCE = _Look(32, trim=0.055, blur=0.6, votes=0.5, pitch=1.15)
_PLAIN = _Look(48, trim=0.0)
# In signs for each height of a line's length. Even Chinese has twice as many.
_SPARSE = 0.6
# Each is taken where a sign is still less sure than this. One as low as the glance loses values.
_CLOSER_LOOKS = (
    (0.95, _Look(48, trim=0.055, width=0.85, blur=1.2)),
    (0.7, _Look(48, trim=0.0, width=0.9)),
)
# A closer look takes in so many marks on either side. The outermost may be cut, and don't count.
_CONTEXT, _CUT = 5, 2
_LEAST_CONTRAST, _MOST_WIDENING = 30, 1.8


def read_plainly(
    pixels: np.ndarray, quad: np.ndarray, accents: bool
) -> tuple[str, list[float], list[float]]:
    """A line's text, sureness and places, from one look."""
    return likeliest(_look(pixels, quad, accents, _PLAIN))[:3]


def glance(pixels: np.ndarray, quad: np.ndarray, accents: bool) -> list[Mark]:
    """Read a grey or BGR image's line, from the quad's first corner to its second."""
    marks = _look(pixels, quad, accents, _GLANCE)
    length, height = sides(quad)
    if sum(bool(mark.sign.strip()) for mark in marks) < _SPARSE * (length / height - 1):
        return _look(pixels, quad, accents, _PLAIN)
    return marks


def settle(pixels: np.ndarray, quad: np.ndarray, accents: bool, marks: list[Mark]) -> Line:
    """Read again what a glance left in doubt. Looks that disagree lower a sign's sureness."""
    if not any(mark.sign.isalnum() for mark in marks):
        return likeliest(marks)
    marks = list(marks)
    # Where a sign comes three times over, a glance may lose one and still be sure.
    doubtful = [i for i in range(1, len(marks) - 1) if _is_run(marks[i - 1 : i + 2])]
    for turn, (sure, look) in enumerate(_CLOSER_LOOKS, 1):
        doubtful += [i for i, mark in enumerate(marks) if mark.sureness(mark.sign) < sure]
        for start, end in reversed(_spans(sorted(doubtful), len(marks))):
            left = marks[start - 1].place if start else 0.0
            right = marks[end].place if end < len(marks) else 1.0
            again = _look(pixels, quad, accents, look, left, right)
            cuts = start > 0, end < len(marks)
            marks[start:end] = _joined(marks[start:end], again, look, turn, *cuts)
        doubtful = []
    return likeliest(marks)


def _is_run(marks: list[Mark]) -> bool:
    return len({mark.sign for mark in marks}) == 1 and marks[0].sign.isalnum()


def _spans(indices: list[int], count: int) -> list[tuple[int, int]]:
    """The stretches of a line's marks that hold these ones, with their context."""
    spans: list[tuple[int, int]] = []
    for index in indices:
        start, end = index - _CONTEXT, index + _CONTEXT + 1
        if spans and start <= spans[-1][1] + _CUT:
            start = spans.pop()[0]
        spans.append((start if start > _CUT else 0, end if end < count - _CUT else count))
    return spans


def _joined(
    marks: list[Mark], again: list[Mark], look: _Look, turn: int, cut_left: bool, cut_right: bool
) -> list[Mark]:
    first, last = _CUT if cut_left else 0, len(marks) - _CUT if cut_right else len(marks)
    joined, passed = [], 0
    for old, new in paired(marks, again):
        if old:
            nothing = Mark(old.place, {"": 1.0}, look.votes)
            joined.append(voted(old, new or nothing, turn) if first <= passed < last else old)
            passed += 1
        elif new and first <= passed <= last:
            nothing = Mark(new.place, {"": 1.0}, marks[min(passed, len(marks) - 1)].weight)
            joined.append(voted(nothing, new, turn))
    return joined


def _look(
    pixels: np.ndarray,
    quad: np.ndarray,
    accents: bool,
    look: _Look,
    left: float = 0.0,
    right: float = 1.0,
) -> list[Mark]:
    """Read the part of a line between two fractions of its length."""
    crop = _cut(pixels, quad, look, left, right)
    widening = min(look.pitch * STEP * _strokes(crop) / crop.shape[1], _MOST_WIDENING)
    if widening > 1:
        crop = _cut(pixels, quad, look._replace(width=look.width * widening), left, right)
    if look.blur:
        crop = cv2.GaussianBlur(crop, (0, 0), look.blur)
    levels = np.sort(crop[::2, ::2], axis=None, kind="stable").astype(np.float32)
    dark, light = levels[[len(levels) // 100, -1 - len(levels) // 100]]
    paper = np.median(crop[[0, -1]], axis=(0, 1))
    width = crop.shape[1]
    # Each line goes alone: on one thread a batch saves nothing, and its padding costs.
    padded = np.full(
        (look.height, width + STEP + -width % STEP, *crop.shape[2:]), paper, np.float32
    )
    padded[:, :width] = crop
    contrast = max(light - dark, _LEAST_CONTRAST)
    # Ink is made black and paper white, but blank paper stays blank.
    scores = sign_scores(np.clip(255 - (light - padded) * (255 / contrast), 0, 255))
    shares = np.minimum((np.arange(len(scores.common)) + 0.5) * STEP / width, 1)
    return marks_from(scores, left + shares * (right - left), accents, look.votes)


def _strokes(crop: np.ndarray) -> float:
    """How many strokes a row of pixels through the middle of a line crosses."""
    middle = crop[len(crop) // 3 : -len(crop) // 3]
    grey = middle if middle.ndim == 2 else cv2.cvtColor(middle, cv2.COLOR_BGR2GRAY)
    ink = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    return np.count_nonzero(ink[:, 1:] > ink[:, :-1]) / len(ink)


def _cut(
    pixels: np.ndarray, quad: np.ndarray, look: _Look, left: float, right: float
) -> np.ndarray:
    along, down = quad[1] - quad[0], quad[3] - quad[0]
    corner = quad[0] + left * along + look.trim * down
    length, height = np.array(sides(quad)) * (right - left, 1 - 2 * look.trim)
    size = max(round(look.height * look.width * length / height), STEP), look.height
    # Large print is cut out as it is and then averaged down, or thin strokes would drop out.
    cut = size if height < 1.3 * look.height else (max(round(length), 1), round(height))
    across = along * (right - left) / cut[0]
    down = down * (1 - 2 * look.trim) / cut[1]
    crop = cv2.warpAffine(
        pixels,
        np.stack([across, down, corner + (across + down - 1) / 2], axis=1).astype(float),
        cut,
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return crop if cut == size else cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
