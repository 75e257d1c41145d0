"""The two networks in RapidOCR's wheel, made faster as they are loaded.

One finds lines of text and the other reads a line. Changing them takes a few hundredths of a
second, so nothing is kept on disk.
"""

import functools
import importlib.util
from pathlib import Path
from typing import NamedTuple

import numpy as np

from docgraph.onnx_runtime import Session
from docgraph.reading.ocr.rapid_onnx import Network
from docgraph.reading.ocr.rapid_rewrites import quicken, rounded

# The recogniser gives a step for so many pixels of a line.
STEP = 8

_DETECTOR, _RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# Where a common sign scores this high, none of the 18,000 rare ones wins, so they are not scored.
_PLAIN_SCORE = 19.0
_COMMON = ((0, 0x3FF), (0x2000, 0x2122), (0x3000, 0x301F), (0xFF01, 0xFF5E))


class Scores(NamedTuple):
    """A line's logits, in the order of `alphabet`."""

    # At each step, for the common signs.
    common: np.ndarray
    # Which steps may hold a rare sign, and at those the logits for the rest of the alphabet.
    may_be_rare: np.ndarray
    rare: np.ndarray


def text_chances(pixels: np.ndarray) -> np.ndarray:
    """How likely each pixel of a grey or BGR image is to be in the core of a line."""
    # The result lies amid the network's memory, where it would make the next run take more.
    return _detector().run(_fed(pixels))[0][0, 0].copy()


def sign_scores(pixels: np.ndarray) -> Scores:
    """Score a line that is 32 or 48 pixels high."""
    common, may_be_rare, rare = _recogniser()[0].run(_fed(pixels))
    return Scores(common, may_be_rare, rare)


def alphabet() -> list[str]:
    """The signs that can be read, common ones first. The very first is none at all."""
    return _recogniser()[1]


def _fed(pixels: np.ndarray) -> dict[str, np.ndarray]:
    batch = np.empty((1, 3, *pixels.shape[:2]), np.float32)
    batch[0] = np.atleast_3d(pixels).transpose(2, 0, 1)
    batch *= np.float32(1 / 127.5)
    batch -= 1
    return {"x": batch}


@functools.cache
def _detector() -> Session:
    network = _quickened(_DETECTOR)
    return Session(network.file(network.nodes[-1].outputs[0]))


@functools.cache
def _recogniser() -> tuple[Session, list[str]]:
    network = _quickened(_RECOGNISER)
    *body, product, bias, _softmax = network.nodes
    network.nodes = []
    for node in body:
        if node.op == "AveragePool":
            # It was trained on several heights of line, and exported for one.
            row = network.add("ReduceMean", node.inputs[0], axes=[2])
            network.add("AveragePool", row, to=node.outputs[0], kernel_shape=[1, 2], strides=[1, 2])
        else:
            network.nodes.append(node)

    signs = np.array(["", *network.metadata["character"].splitlines(), " "])
    codes = signs.astype("U1").view(np.uint32)
    is_common = np.any([(first <= codes) & (codes <= last) for first, last in _COMMON], axis=0)
    weights, biases = network.weights(product), network.weights(bias)

    steps = network.add("Squeeze", product.inputs[0], axes=[0])
    products = network.add("MatMul", steps, weights.compress(is_common, axis=1))
    common = network.add("Add", products, biases[is_common])
    best = network.add("Squeeze", network.add("ReduceMax", common, axes=[1]), axes=[1])
    may_be_rare = network.add("Less", best, np.array(_PLAIN_SCORE, np.float32))
    where = network.add("Squeeze", network.add("NonZero", may_be_rare), axes=[0])
    chosen = network.add("Gather", steps, where)
    rare = rounded(network, chosen, weights.compress(~is_common, axis=1), biases[~is_common])
    session = Session(network.file(common, may_be_rare, rare))
    return session, [*signs[is_common].tolist(), *signs[~is_common].tolist()]


def _quickened(name: str) -> Network:
    # Importing the package would take longer than all of this.
    package = importlib.util.find_spec("rapidocr")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'rapidocr'", name="rapidocr")
    network = Network((Path(package.origin).parent / "models" / name).read_bytes())
    quicken(network)
    return network
