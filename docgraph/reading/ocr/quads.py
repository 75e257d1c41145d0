"""A line of print as its four corners in pixels, clockwise from where it starts."""

import math

import cv2
import numpy as np


def sides(quad: np.ndarray) -> tuple[float, float]:
    """The length and the height of a quad."""
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def cut_out(pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    length, height = sides(quad)
    flat = np.array([[0, 0], [length, 0], [length, height], [0, height]], np.float32)
    return cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(quad, flat),
        (round(length), round(height)),
        flags=cv2.INTER_NEAREST,
        borderMode=cv2.BORDER_REPLICATE,
    )
