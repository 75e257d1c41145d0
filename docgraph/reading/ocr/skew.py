"""Measuring how far a scan is askew, from its pixels alone."""

import math

import numpy as np
from PIL import Image, ImageFilter

# Below this the page keeps its frame, so that boxes still fit the file as the user sees it.
LEAST_SKEW = 1.5
_MOST_SKEW = 15.0
_SIDE = 700
# Of ink: a sample finds the angle roughly, and more settle it.
_FEW_POINTS, _MOST_POINTS = 5_000, 30_000


def measure_skew(image: Image.Image) -> float:
    """Degrees anticlockwise that level the lines of text, or 0 where the page shows none."""
    small = image.convert("L")
    small.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
    # Ink is what is darker than its surroundings, which leaves out shadows and black borders.
    paper = np.asarray(small.filter(ImageFilter.BoxBlur(4)), dtype=np.int16)
    ys, xs = np.nonzero(paper - np.asarray(small) > 20)
    if len(xs) < 100:
        return 0.0
    chosen = np.random.default_rng(0).permutation(len(xs))[:_MOST_POINTS]
    xs, ys = xs[chosen].astype(np.float32), ys[chosen].astype(np.float32)

    def sharpness(degrees: float, points: int = _MOST_POINTS) -> float:
        x, y = xs[:points], ys[:points]
        # Across and down, so that a sideways page is levelled too.
        sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        total = 0.0
        for places in (y * cosine - x * sine, x * cosine + y * sine):
            profile = np.bincount((places + _SIDE + 0.5).astype(int))
            total += float(np.square(profile[2:] - profile[:-2]).sum())
        return total

    angles = np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5)
    likely = sorted(angles, key=lambda degrees: sharpness(degrees, _FEW_POINTS))[-3:]
    rough = max(likely, key=sharpness)
    best = float(max(rough + np.linspace(-0.4, 0.4, 9), key=sharpness))
    return round(best, 1) if sharpness(best) > 1.5 * sharpness(0.0) else 0.0
