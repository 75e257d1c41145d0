"""Tesseract. One pass gives both the words and the page's blocks."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import NamedTuple

from PIL import Image

from docgraph.document import Box, Region
from docgraph.errors import ConfigError
from docgraph.formats.transforms import scaled, turned
from docgraph.formats.words.hocr import HocrPage, parse_hocr
from docgraph.reading.ocr.base import OcrEngine, Recognition
from docgraph.reading.ocr.skew import LEAST_SKEW, measure_skew
from docgraph.reading.ocr.tesseract_packs import are_latin, available_packs, installed_packs
from docgraph.reading.ocr.tesseract_program import find_orientation, read_hocr

_MOST_ENLARGEMENT = 3.0
_LONGEST_SIDE = 32_000  # Tesseract's coordinates have 16 bits.
_SURE, _DOUBTFUL = 0.7, 0.5
# On Tesseract's open-ended scale; illegible pages score less in any direction.
_LEAST_ORIENTATION = 1.0
_LEAST_FIGURE_SIDE = 0.03


@dataclass(frozen=True)
class Tesseract(OcrEngine):
    """The system's Tesseract.

    Args:
        enlarge_to: A scan whose longer side has fewer pixels is enlarged to this, up to threefold.
        segmentation: Tesseract's page segmentation mode. 3 finds blocks and columns.
        straighten: Whether to turn sideways, upside-down and skewed pages upright.
        halve: Whether to read a page's top and bottom at once. A block may then come in two.
    """

    revision = 3

    enlarge_to: int = 2000
    segmentation: int = 3
    straighten: bool = True
    halve: bool = False

    def __post_init__(self) -> None:
        if self.segmentation not in (1, *range(3, 14)):
            raise ConfigError(f"Tesseract's segmentation must be 1 or 3 to 13: {self.segmentation}")

    def recognise(self, image: Image.Image, language: str) -> Recognition:
        # Imported here: files with a text layer need no OpenCV.
        from docgraph.reading.ocr.dark_ground import dark_on_light
        from docgraph.reading.ocr.tesseract_doubt import judge

        packs = installed_packs(language)
        longest = max(image.size)
        scale = min(max(self.enlarge_to / longest, 1), _MOST_ENLARGEMENT, _LONGEST_SIDE / longest)
        skew = measure_skew(image) if self.straighten else 0.0
        levelling = skew if abs(skew) >= LEAST_SKEW else 0.0
        grey = dark_on_light(image.convert("L"))

        def read(quarter: int) -> _Pass:
            # Turning before enlarging gives a sideways copy the very pixels of an upright one.
            shown = turned(grey, quarter)
            shown = shown.resize(scaled(shown.size, scale), Image.Resampling.LANCZOS)
            shown = turned(shown, levelling)
            return _Pass(quarter + levelling, shown, self._hocr(shown, "+".join(packs)))

        best = read(0)
        if self.straighten and (quarter := _likely_turn(best)):
            other = read(quarter)
            if other.legible() > 1.5 * best.legible():
                best = other
        page = best.page
        doubt, other_script = judge(best.image, page.segments, scale, are_latin(packs))
        return Recognition(
            page.segments,
            (page.width / scale, page.height / scale),
            best.turn,
            slope=0.0 if levelling else math.tan(math.radians(skew)) * page.width / page.height,
            blocks=[block for block in page.blocks if not _is_speck(block)],
            doubt=doubt,
            other_script=other_script,
        )

    def _hocr(self, image: Image.Image, packs: str) -> HocrPage:
        from docgraph.reading.ocr.halves import halves

        def read(part: Image.Image) -> str:
            return read_hocr(part, "-l", packs, "--psm", str(self.segmentation))

        # Even if no core is free, so that a page always gives the same text.
        parts = halves(image) if self.halve else [image]
        if len(parts) == 1:
            return parse_hocr(read(image))[0]
        with ThreadPoolExecutor() as threads:
            [top], [bottom] = map(parse_hocr, threads.map(read, parts))
        return replace(
            top, segments=top.segments + bottom.segments, blocks=top.blocks + bottom.blocks
        )


class _Pass(NamedTuple):
    turn: float
    image: Image.Image
    page: HocrPage

    @property
    def rated(self) -> list[tuple[str, Box, float]]:
        words = (word for segment in self.page.segments for word in segment.words)
        return [(text, box, confidence or 0) for text, box, confidence, _ in words]

    def legible(self, sideways: bool = False) -> int:
        """Characters in the words that Tesseract is sure of, which run across or down the page."""
        return sum(
            len(text)
            for text, box, confidence in self.rated
            if confidence >= _SURE and len(text) > 2
            if sideways == (box.height * self.page.height > box.width * self.page.width)
        )


def _likely_turn(first: _Pass) -> int:
    """The quarter turn worth a second pass, or 0. A page that read well costs nothing more."""
    characters = sum(len(text) for text, _, _ in first.rated)
    weighted = sum(len(text) * confidence for text, _, confidence in first.rated)
    if weighted >= _DOUBTFUL * characters:
        # Tesseract does read lines that run down the page, but leaves their boxes sideways.
        return 90 if first.legible(sideways=True) > max(2 * first.legible(), 20) else 0
    if characters < 10 or "osd" not in available_packs():
        return 0
    quarter, sureness = find_orientation(first.image)
    return quarter if sureness >= _LEAST_ORIENTATION else 0


def _is_speck(block: Region) -> bool:
    return block.kind == "figure" and min(block.box.width, block.box.height) < _LEAST_FIGURE_SIDE
