"""Adding to a PDF page's own text what OCR reads in its scan, letterhead or stamps."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image
from rapidfuzz import fuzz

from docgraph.document import Box, Page, Segment
from docgraph.errors import DocgraphError
from docgraph.formats.pdf.asides import CENTRAL
from docgraph.formats.pdf.cutouts import LARGE_PICTURES, Cutout
from docgraph.formats.pdf.frame import moved, turning
from docgraph.formats.pdf.layer import TextLayer
from docgraph.formats.segments import Lines, clamp
from docgraph.reading.lines import arrange
from docgraph.reading.ocr.base import OcrEngine, Recognition

# An emblem is often read as a letter or two, with little confidence.
_FEWEST_LETTERS, _LEAST_CONFIDENCE = 2, 0.8
# In degrees.
_LEVEL = 5
# A watermark is this many times as tall as a line. OCR boxes the ink, and a text layer the font.
_TALLER = 1.6
_MOST_REMEMBERED = 256
# A sender's logo is the same on each page and in each file.
_remembered: OrderedDict[object, Recognition] = OrderedDict()
_REMEMBERING = threading.Lock()


def with_cutouts(layer: TextLayer, engine: OcrEngine, language: str) -> Page:
    """The page from its text layer, and from OCR of its cutouts."""
    segments, asides, doubt = list(layer.segments), list(layer.asides), layer.doubt
    for cutout in layer.cutouts:
        try:
            found = _recognise(cutout.image, engine, language)
        except DocgraphError as error:
            # A logo must not cost a page the text that it has.
            doubt = doubt or f"A picture on it was not read. {error}"
            continue
        if cutout.box.width * cutout.box.height > LARGE_PICTURES:
            doubt = doubt or found.doubt
        level = abs((found.turn + 180) % 360 - 180) < _LEVEL
        for part in (_placed(part, found, cutout) for part in found.segments if _is_writing(part)):
            if not _repeats(part, layer.segments + layer.asides):
                # A watermark or a stamp lies across the text.
                across = any(_shared(other.box, part.box) for other in layer.segments)
                apart = across or not level or _dwarfs(part.box, layer.segments)
                (asides if apart else segments).append(part)
    lines = arrange(segments) + _alone(asides)
    return Page(*layer.size, lines, turn=layer.turn, doubt=doubt, without_ocr=not layer.cutouts)


def with_scan(layer: TextLayer, seen: Page) -> Page:
    """The page from OCR of all of it. The layer is exact, so OCR adds only what that lacks."""
    asides = _alone(layer.asides)
    page = Page(*layer.size, arrange(layer.segments) + asides, turn=layer.turn, doubt=layer.doubt)
    if layer.segments and seen.turn == layer.turn:
        more = [part for part in seen.segments if not _covered(part.box, layer.segments)]
        if not more:
            return replace(page, doubt=layer.doubt or (seen.doubt if layer.pictures else None))
        # Where the scan has most of the text, the layer is only what was typed into it.
        body = layer.segments if len(more) < len(layer.segments) else []
        marks = [part for part in more if _dwarfs(part.box, body)]
        rest = [part for part in more if part not in marks]
        return replace(seen, lines=arrange(layer.segments + rest) + asides + _alone(marks))
    if not seen.lines:
        return replace(page, doubt=seen.doubt or layer.doubt)
    move = _turner(seen.turn - layer.turn, layer.size, (seen.width, seen.height))
    return replace(seen, lines=seen.lines + _alone([_moved(part, move) for part in layer.asides]))


def _alone(segments: list[Segment]) -> Lines:
    return tuple((segment,) for segment in segments)


def _recognise(image: Image.Image, engine: OcrEngine, language: str) -> Recognition:
    key = repr(engine), language, image.size, hashlib.sha256(image.tobytes()).digest()
    with _REMEMBERING:
        if key in _remembered:
            _remembered.move_to_end(key)
            return _remembered[key]
    found = engine.recognise(image, language)
    with _REMEMBERING:
        _remembered[key] = found
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.popitem(last=False)
    return found


def _is_writing(segment: Segment) -> bool:
    sure = [word.confidence for word in segment.words if word.confidence is not None]
    letters = sum(map(str.isalnum, segment.text))
    return letters >= _FEWEST_LETTERS and max(sure, default=1.0) >= _LEAST_CONFIDENCE


def _dwarfs(box: Box, body: list[Segment]) -> bool:
    """Whether it is a watermark: far taller than the text beside it, and no letterhead."""
    level = [part.box.height for part in body if _overlap(part.box, box)]
    central = abs((box.top + box.bottom) / 2 - 0.5) < CENTRAL
    return central and bool(level) and box.height > _TALLER * min(level)


def _overlap(box: Box, other: Box) -> bool:
    return box.top < other.bottom and other.top < box.bottom


def _placed(segment: Segment, found: Recognition, cutout: Cutout) -> Segment:
    """From the cutout as OCR turned it, onto the page."""
    turn_back, area = _turner(-found.turn, found.size, cutout.image.size), cutout.box

    def place(box: Box) -> Box:
        shares = np.reshape(turn_back(box), (2, 2))
        return clamp(*(shares * (area.width, area.height) + area[:2]).ravel().tolist())

    return _moved(segment, place)


def _turner(
    degrees: float, size: tuple[float, float], turned_size: tuple[float, float]
) -> Callable[[Box], Box]:
    """Maps boxes onto a page that is turned anticlockwise about its centre."""
    matrix = turning(-degrees, (0, 0))

    def turn(box: Box) -> Box:
        centred = (np.array([box]) - 0.5) * (size * 2)
        return clamp(*(moved(centred, matrix)[0] / (turned_size * 2) + 0.5).tolist())

    return turn


def _moved(segment: Segment, move: Callable[[Box], Box]) -> Segment:
    words = tuple(word._replace(box=move(word.box)) for word in segment.words)
    return replace(segment, box=move(segment.box), words=words)


def _repeats(segment: Segment, segments: list[Segment]) -> bool:
    """Whether the text layer says the same in the same place."""
    there = " ".join(other.text for other in segments if _shared(segment.box, other.box))
    return _covered(segment.box, segments) and fuzz.partial_ratio(segment.text, there) > 70


def _covered(box: Box, segments: list[Segment]) -> bool:
    return sum(_shared(box, segment.box) for segment in segments) > 0.5 * box.width


def _shared(box: Box, other: Box) -> float:
    """The width that two boxes on one line have in common."""
    if not other.top <= (box.top + box.bottom) / 2 <= other.bottom:
        return 0.0
    return max(min(box.right, other.right) - max(box.left, other.left), 0.0)
