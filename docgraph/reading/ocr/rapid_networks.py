"""The two networks in RapidOCR's wheel: one finds lines of text, the other reads a line."""

import functools
import importlib.resources
import math
import os
from typing import Any, NamedTuple

import cv2
import numpy as np
import regex
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from docgraph.reading.ocr.quads import cut_out, sides

_DETECTOR, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
_LINE_HEIGHT = 48
_STRIDE = 32
_ACCENT_ODDS = 0.1
# In coarse print the recogniser takes commas for full stops far more often than the reverse.
_COMMA_ODDS = 3
# It also drops the space between a date and its time, which makes 2018 12:30 the year 201812.
_DATE_THEN_TIME = regex.compile(r"\d[/.-]\w{1,3}[/.-](?:(?:19|20)\d\d|\d\d)(?=\d\d?:\d\d)")
_CJK_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Line(NamedTuple):
    text: str
    # For each character: its probability, and its middle as a fraction of the line's length.
    sureness: list[float]
    places: list[float]

    @property
    def confidence(self) -> float:
        return sum(self.sureness) / max(len(self.sureness), 1)


def find_lines(pixels: np.ndarray, scale: float) -> list[np.ndarray]:
    """Each line's corners in a BGR image, clockwise from the top left, looking at `scale`."""
    height, width = pixels.shape[:2]
    size = [max(round(side * scale / _STRIDE), 1) * _STRIDE for side in (width, height)]
    shown = cv2.resize(
        pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    # RapidOCR's own thresholds, less its cap of 1,000 lines a page.
    outline = DBPostProcess(0.3, 0.5, max_candidates=10**6, unclip_ratio=1.6, use_dilation=True)
    corners, _ = outline(_run(_DETECTOR, _normalised(shown)), (height, width))
    return [np.asarray(quad, np.float32) for quad in corners]


def read_line(pixels: np.ndarray, quad: np.ndarray, accents: bool) -> Line:
    """Read the text that runs from the quad's first corner to its second.

    Without `accents`, a letter gets one only on good evidence, and not from a speck of dirt.
    """
    length, height = sides(quad)
    crop = cut_out(pixels, quad)
    width = math.ceil(_LINE_HEIGHT * length / height)
    shrinks = height > 1.5 * _LINE_HEIGHT
    crop = cv2.resize(
        crop, (width, _LINE_HEIGHT), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )
    # Each line goes alone: on one thread a batch saves nothing, and its padding costs.
    padded = math.ceil((width + _STRIDE / 2) / _STRIDE) * _STRIDE
    batch = np.pad(_normalised(crop), [(0, 0), (0, 0), (0, 0), (0, padded - width)])
    chances = _run(_RECOGNISER, batch)[0]
    chances[:, _comma()] *= _COMMA_ODDS
    if not accents:
        chances[:, _accented()] *= _ACCENT_ODDS
    return _decoded(chances, stretch=padded / width)


def _decoded(chances: np.ndarray, stretch: float) -> Line:
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    text = "".join(_alphabet()[index] for index in best[steps])
    # Full-width punctuation is a misreading where the line has no Chinese or Japanese.
    text = text if _CJK_LETTER.search(text) else text.translate(_NARROW)
    sureness = chances[steps, best[steps]] / chances[steps].sum(axis=1)
    places = np.minimum((steps + 0.5) / len(best) * stretch, 1)
    gaps = [match.end() for match in _DATE_THEN_TIME.finditer(text)]
    return Line(
        _DATE_THEN_TIME.sub(r"\g<0> ", text),
        np.insert(sureness, gaps, 1).tolist(),
        np.insert(places, gaps, places[gaps]).tolist(),
    )


def _normalised(pixels: np.ndarray) -> np.ndarray:
    return pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C") / 127.5 - 1


def _run(network: str, batch: np.ndarray) -> np.ndarray:
    session = _session(network)
    return session.run(None, {session.get_inputs()[0].name: batch})[0]


@functools.cache
def _comma() -> int:
    return _alphabet().index(",")


@functools.cache
def _accented() -> np.ndarray:
    return np.flatnonzero(["\u00c0" <= sign <= "\u024f" and sign.isalpha() for sign in _alphabet()])


@functools.cache
def _alphabet() -> list[str]:
    listed = _session(_RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *listed.splitlines(), " "]


@functools.cache
def _session(network: str) -> Any:
    # ONNX Runtime reports to its makers unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Its memory plans are made for each shape of input, and here shapes seldom repeat.
    options.enable_mem_pattern = False
    path = importlib.resources.files("rapidocr") / "models" / network
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
