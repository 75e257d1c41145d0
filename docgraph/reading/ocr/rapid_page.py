"""Reading a page with RapidOCR's networks: which way is up, and where the words are."""

import itertools
import math
import statistics

import numpy as np
from PIL import Image

from docgraph.document import Box, Segment, Word
from docgraph.formats.segments import WORD, clamp
from docgraph.formats.transforms import turned
from docgraph.reading.ocr.base import Recognition
from docgraph.reading.ocr.legibility import Sighting, doubt_about, is_other_script, sighting
from docgraph.reading.ocr.quads import sides
from docgraph.reading.ocr.rapid_finder import find_lines
from docgraph.reading.ocr.rapid_line import glance, read_plainly, settle
from docgraph.reading.ocr.rapid_signs import Line, Mark, likeliest
from docgraph.reading.ocr.skew import LEAST_SKEW

_SURE, _DOUBTFUL = 0.95, 0.8
_PROBES = 4


class Sheet:
    """An image with the lines found on it. Each line gets at most one glance each way up."""

    def __init__(self, image: Image.Image, megapixels: float, accents: bool) -> None:
        self._accents = accents
        self.image = image
        self._pixels = self.grey = np.asarray(image.convert("L"))
        if image.mode != "L":
            colour = image if image.mode == "RGB" else image.convert("RGB")
            bgr = np.frombuffer(colour.tobytes("raw", "BGR"), np.uint8)
            self._pixels = bgr.reshape(*self.grey.shape, 3)
        self._glances: dict[tuple[int, int], tuple[list[Mark], Line]] = {}
        self.quads = find_lines(self._pixels, self.grey, megapixels)

    def line(self, index: int, quarters: int) -> Line:
        """A line at a glance, once the page is turned anticlockwise by so many quarters."""
        if (index, quarters) not in self._glances:
            quad = np.roll(self.quads[index], -quarters, axis=0)
            marks = glance(self._pixels, quad, self._accents)
            self._glances[index, quarters] = marks, likeliest(marks)
        return self._glances[index, quarters][1]

    def quarter_turns(self) -> int:
        """The shapes of the lines tell the axis; reading the longest few tells the direction."""
        shapes = [length / height for length, height in map(sides, self.quads)]
        across = [index for index, shape in enumerate(shapes) if shape > 1.5]
        down = [index for index, shape in enumerate(shapes) if shape < 1 / 1.5]
        sideways = sum(1 / shapes[i] for i in down) > sum(shapes[i] for i in across)
        lines = sorted(down if sideways else across, key=lambda i: -abs(math.log(shapes[i])))

        def confidence(quarters: int) -> float:
            return statistics.mean(self.line(i, quarters).confidence for i in lines[:_PROBES])

        if not lines or (not sideways and confidence(0) >= _SURE):
            return 0
        if sideways:
            return max((1, 3), key=confidence)
        return 2 if confidence(2) > max(confidence(0) + 0.05, _DOUBTFUL) else 0

    def skew(self) -> float:
        """Degrees anticlockwise that level the lines: the median of their slants, by length."""
        long = [quad for quad in self.quads if sides(quad)[0] > 3 * sides(quad)[1]]
        if not long:
            return 0.0
        runs = np.array([quad[1] - quad[0] + quad[2] - quad[3] for quad in long])
        slants = np.degrees(np.arctan2(runs[:, 1], runs[:, 0]))
        slant = float(np.quantile(slants, 0.5, weights=runs[:, 0] ** 2, method="inverted_cdf"))
        # The outline of a short word or two is a few degrees off by chance.
        longest = max(length / height for length, height in map(sides, long))
        return slant if len(long) > 3 or abs(slant) > 20 / longest else 0.0

    def levelled_size(self, degrees: float) -> tuple[int, int]:
        """The page's size, grown only as far as its text needs when it is turned."""
        sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        corners = np.concatenate(self.quads) - np.array(self.image.size) / 2
        reach = np.abs(corners @ np.array([[cosine, -sine], [sine, cosine]])).max(axis=0)
        width, height = np.maximum(2.04 * reach, self.image.size)
        return round(width), round(height)

    def sightings(self) -> list[Sighting]:
        """The longest lines, read as they lie."""
        return [
            sighting(self.grey, quad, *read_plainly(self._pixels, quad, self._accents), strict=True)
            for quad in sorted(self.quads, key=lambda quad: -sides(quad)[0])[: 2 * _PROBES]
        ]

    def best_reading(self, index: int) -> tuple[Line, np.ndarray]:
        """A line the way up that it reads best, with its corners in that order."""
        length, height = sides(self.quads[index])
        # A lone "1" is tall too, so the likeliest direction is only the first to be tried.
        first, *others = (1, 3, 0) if height > 2.2 * length else (0, 2)
        quarters = first
        for other in others:
            confidence = self.line(index, quarters).confidence
            if confidence < _DOUBTFUL and self.line(index, other).confidence > max(
                confidence + 0.15, _DOUBTFUL
            ):
                quarters = other
        quad = np.roll(self.quads[index], -quarters, axis=0)
        return settle(self._pixels, quad, self._accents, self._glances[index, quarters][0]), quad


def read_page(
    image: Image.Image, megapixels: float, accents: bool, least_confidence: float, straighten: bool
) -> Recognition:
    sheet = stored = Sheet(image, megapixels, accents)
    turn = 0.0
    if straighten and (quarters := sheet.quarter_turns()):
        # Starting afresh gives a sideways copy exactly the upright one's text.
        turn = 90.0 * quarters
        sheet = Sheet(turned(image, turn), megapixels, accents)
    skew = sheet.skew()
    if straighten and abs(skew) >= LEAST_SKEW:
        turn += skew
        sheet = Sheet(turned(sheet.image, skew, sheet.levelled_size(skew)), megapixels, accents)
        skew = sheet.skew()
    readings = [sheet.best_reading(index) for index in range(len(sheet.quads))]
    segments = [
        _segment(line, quad / sheet.image.size)
        for line, quad in readings
        if line.confidence >= least_confidence and line.text.strip()
    ]
    seen = [sighting(sheet.grey, quad, *line[:3]) for line, quad in readings]
    width, height = sheet.image.size
    slope = math.tan(math.radians(skew)) * width / height
    doubt = doubt_about(sheet.grey, seen)
    other_script = is_other_script(seen)
    if doubt and not other_script and all(line.confidence < _SURE for line, _ in readings):
        # Hebrew, for one, passes for poor Latin print when it is turned over.
        other_script = is_other_script(stored.sightings())
    return Recognition(
        segments, (width, height), turn, slope, doubt=doubt, other_script=other_script
    )


def _segment(line: Line, quad: np.ndarray) -> Segment:
    """Place each word along the quad, by where the recogniser saw its characters."""
    between = [(left + right) / 2 for left, right in itertools.pairwise(line.places)]
    edges = np.array([0.0, *between, 1.0])[:, None]
    tops, bottoms = quad[0] + edges * (quad[1] - quad[0]), quad[3] + edges * (quad[2] - quad[3])
    words = []
    for match in WORD.finditer(line.text):
        ends = list(match.span())
        corners = np.concatenate([tops[ends], bottoms[ends]])
        box = clamp(*corners.min(0).tolist(), *corners.max(0).tolist())
        sureness = round(min(line.sureness[slice(*ends)]), 3)
        words.append(Word(match[0], box, sureness, line.others(*ends)))
    return Segment(
        " ".join(line.text.split()), Box.around(word.box for word in words), tuple(words)
    )
