"""A page that has been set, as the reader would give it: from its text layer or by OCR."""

import itertools
import math
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from docgraph.document import Box, Page, Segment, Word
from docgraph.formats.segments import WIDE_GAP, clamp, segment_from_text
from docgraph.reading.lines import arrange
from docgraph.samples.varied.blocks import Leaf, text_width
from docgraph.samples.varied.marks import HAN, bare
from docgraph.samples.varied.misreading import Misreader, debris

_SPACED_WORD = re.compile(r"( *)([^ ]+)")
_SEVERAL_WORDS = re.compile(f"[ {HAN}]")
# The height of a text layer's boxes, in sizes of the type.
_LAYER_HEIGHT = 1.15


class _Ink(NamedTuple):
    left: float
    right: float
    middle: float
    size: float
    text: str
    confidence: float | None = None


class _Scan:
    """Where the paper lay in a scan, how it curled, and how OCR drew its boxes."""

    def __init__(self, leaf: Leaf, rng: random.Random) -> None:
        self._rng, self._leaf = rng, leaf
        self.size, self._corner = (leaf.width, leaf.height), (0.0, 0.0)
        if leaf.width < 400 and rng.random() < 0.3:
            # A receipt on a flat bed, or in a photo.
            height = leaf.height * rng.uniform(1.03, 1.6)
            self.size = max(height * rng.uniform(0.5, 0.8), leaf.width), height
            spare = self.size[0] - leaf.width, height - leaf.height
            self._corner = spare[0] * rng.random(), spare[1] * rng.random() ** 2
        self.tallness = rng.uniform(1.0, 1.4)
        self._slope = rng.gauss(0, 0.004)
        self._curl = rng.choice([0, 0, 0.004, 0.012, 0.025]) * min(1, 250 / leaf.width)
        self._wave, self._phase = rng.uniform(40, 200), rng.uniform(0, 7)
        self._shear = rng.gauss(0, 0.006)

    @property
    def slope(self) -> float:
        return self._slope * self.size[0] / self.size[1]

    def boxes(self, words: list[_Ink]) -> list[Box]:
        rng, (width, height) = self._rng, self.size
        size, middle = max(word.size for word in words), words[0].middle
        half = size * self.tallness * rng.uniform(0.44, 0.56)
        slope = self._slope + self._curl * math.sin(middle / self._wave + self._phase)
        across = self._corner[0] + self._shear * (middle - self._leaf.height / 2)
        across += rng.gauss(0, 0.08) * size
        down = self._corner[1] + middle + rng.gauss(0, 0.04) * size
        boxes = []
        for left, right, *_ in words:
            y = down + slope * (left + right - self._leaf.width) / 2
            left, right = left + across - 0.2 * size, right + across + 0.2 * size
            box = left / width, (y - half) / height, right / width, (y + half) / height
            boxes.append(clamp(*box))
        return boxes


def from_text_layer(leaf: Leaf) -> tuple[Page, list[str]]:
    """The page, and the marked text of each of its segments in reading order."""
    found = []
    for line in _lines(leaf):
        for words in _cut(line, itertools.repeat(WIDE_GAP * _LAYER_HEIGHT)):
            boxes = []
            for left, right, middle, size, *_ in words:
                top, bottom = (middle + side * size * _LAYER_HEIGHT / 2 for side in (-1, 1))
                width, height = leaf.width, leaf.height
                boxes.append(clamp(left / width, top / height, right / width, bottom / height))
            found.append(_segment(words, boxes))
    lines = arrange(segment for segment, _ in found)
    return _with_texts(Page(leaf.width, leaf.height, lines), found)


def by_ocr(leaf: Leaf, misreader: Misreader, rng: random.Random) -> tuple[Page, list[str]]:
    """As `from_text_layer`, with OCR's mistakes."""
    scan = _Scan(leaf, rng)
    usual = rng.uniform(0.9, 1.9)
    # Now and then a line is cut at any space, or read across a wide one.
    widest = (
        rng.choice([0, 4]) if rng.random() < 0.02 else usual * rng.uniform(0.8, 1.2)
        for _ in itertools.count()
    )
    found = []
    for line in _lines(leaf):
        for words in _cut(line, widest):
            # A value is never lost whole, or its label would have no place.
            if rng.random() < misreader.slips / 3 and all(bare(w.text) == w.text for w in words):
                continue
            read = _misread(words, misreader, rng)
            found.append(_segment(read, scan.boxes(read)))
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 4])):
        text, size = debris(rng), rng.uniform(6, 16)
        left = rng.uniform(0.02, 0.9) * leaf.width
        middle = rng.choice([0.02, 0.98, rng.uniform(0.02, 0.98)]) * leaf.height
        speck = [_Ink(left, left + 0.6 * size * len(text), middle, size, text, 0.6)]
        found.append(_segment(speck, scan.boxes(speck)))
    lines = arrange((segment for segment, _ in found), scan.slope)
    return _with_texts(Page(*scan.size, lines, origin="ocr"), found)


def _lines(leaf: Leaf) -> list[list[_Ink]]:
    lines: dict[int, list[_Ink]] = {}
    for left, top, _, text, font, size in leaf.runs:
        if text:
            middle = top + size / 2
            line, space = lines.setdefault(round(middle), []), text_width(" ", font, size)
            for spaces, word in _SPACED_WORD.findall(text):
                start = left + len(spaces) * space
                left = start + text_width(word, font, size)
                line.append(_Ink(start, left, middle, size, word))
    return [sorted(line) for line in lines.values() if line]


def _cut(line: list[_Ink], widest: Iterator[float]) -> Iterator[list[_Ink]]:
    """`widest` gives, for each gap, how many sizes of the type it may measure within a segment."""
    words = line[:1]
    for (before, word), most in zip(itertools.pairwise(line), widest, strict=False):
        if word.left - before.right > most * word.size:
            yield words
            words = []
        words.append(word)
    yield words


def _misread(words: list[_Ink], misreader: Misreader, rng: random.Random) -> list[_Ink]:
    read: list[_Ink] = []
    for left, right, middle, size, printed, _ in words:
        text = misreader.word(printed)
        doubt = rng.random() ** 2 * 0.5 if text != printed else rng.random() ** 12 * 0.3
        if read and misreader.joins(read[-1].text, text):
            before = read.pop()
            left, text = before.left, before.text + text
        read.append(_Ink(left, right, middle, size, text, round(1 - doubt, 3)))
    return read


def _segment(inks: list[_Ink], boxes: list[Box]) -> tuple[Segment, str]:
    words: list[Word] = []
    for ink, box in zip(inks, boxes, strict=True):
        text = bare(ink.text)
        if _SEVERAL_WORDS.search(text):
            parts = segment_from_text(text, box).words
            words += [part._replace(confidence=ink.confidence) for part in parts]
        else:
            words.append(Word(text, box, ink.confidence))
    marked = " ".join(ink.text for ink in inks)
    return Segment(bare(marked), Box.around(boxes), tuple(words)), marked


def _with_texts(page: Page, found: list[tuple[Segment, str]]) -> tuple[Page, list[str]]:
    texts = {id(segment): text for segment, text in found}
    return page, [texts[id(segment)] for segment in page.segments]
