"""Whether Tesseract read a page well."""

import numpy as np
import regex
from PIL import Image

from docgraph.document import Segment
from docgraph.formats.transforms import scaled
from docgraph.reading.ocr.legibility import (
    OTHER_SCRIPT,
    Sighting,
    doubt_about,
    is_other_script,
    sighting,
)
from docgraph.reading.ocr.quads import sides
from docgraph.reading.ocr.rapid import RapidOcr

# Tesseract's confidences run far below RapidOCR's.
_SURE, _MOST_UNSURE = 0.6, 0.3
# Of RapidOCR's confidence in a line.
_CLEAR = 0.95
_PROBES = 4
_GLANCE_MEGAPIXELS = 0.5
_WITH_ACCENTS = "fr"
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


def judge(
    image: Image.Image, segments: list[Segment], enlarged: float, latin_only: bool
) -> tuple[str | None, bool]:
    """The page's `doubt` and `other_script`, from the grey image that Tesseract was shown."""
    page = image.resize(scaled(image.size, 1 / enlarged), Image.Resampling.BOX)
    grey = np.asarray(page)
    lines = [_sighting(grey, part) for part in segments if part.box.width and part.box.height]
    doubt = doubt_about(grey, lines, _MOST_UNSURE)
    suspect = _may_be_vietnamese(segments)
    unsure = [line for line in lines if line.is_plain and (suspect or not line.is_sure)]
    mostly = sum(line.letters for line in unsure) > sum(line.letters for line in lines) / 3
    if not (latin_only and (mostly or not doubt) and any(line.letters > 3 for line in unsure)):
        return doubt, False
    # Tesseract makes Latin letters of any script. RapidOCR's recogniser passes over them.
    longest = sorted(unsure, key=lambda line: -line.letters)[: _PROBES if mostly else 1]
    again, _ = _read_again(page, [line.quad for line in longest])
    foreign = _is_foreign(again)
    if not (foreign or any(line.is_passed_over and line.unread > 1.5 for line in again)):
        return doubt, False
    # One lost line among sound ones is a signature or a logo, and no cause to read the page again.
    sound = sum(line.is_sure and not line.is_passed_over for line in again)
    if mostly and (foreign or sound <= len(again) / 2) and _page_is_foreign(page):
        return OTHER_SCRIPT, True
    return doubt or OTHER_SCRIPT, False


def _page_is_foreign(page: Image.Image) -> bool:
    """Tesseract's lines may be pieces of a picture, so a refusal takes a reading of the page."""
    from docgraph.reading.ocr.rapid_page import Sheet

    # That takes seconds, and the longest few lines clear most pages.
    sheet = Sheet(page, _GLANCE_MEGAPIXELS, True)
    by_length = sorted(range(len(sheet.quads)), key=lambda index: sides(sheet.quads[index])[0])
    strictly, leniently = _read_again(page, [sheet.quads[i] for i in by_length[-2 * _PROBES :]])
    if not _is_foreign(strictly):
        return False
    # Handwriting gets a guess at each letter. Guesses tell against a page only if no line is clear.
    is_clear = (sheet.line(index, 0).confidence >= _CLEAR for index in by_length)
    if not _is_foreign(leniently) and any(is_clear):
        return False
    found = RapidOcr().recognise(page, _WITH_ACCENTS)
    return found.other_script or _is_cjk("".join(part.text for part in found.segments))


def _is_foreign(lines: list[Sighting]) -> bool:
    return is_other_script(lines) or _is_cjk("".join(line.text for line in lines if line.is_sure))


def _is_cjk(text: str) -> bool:
    return len(_CJK.findall(text)) > max(len(text) / 3, 4)


def _may_be_vietnamese(segments: list[Segment]) -> bool:
    """Its words are all short, and Tesseract is sure of them with the wrong accents."""
    words = [word.text for part in segments for word in part.words if word.text.isalpha()]
    accented = sum(not word.isascii() for word in words)
    return accented > len(words) / 12 > sum(len(word) > 6 for word in words)


def _sighting(grey: np.ndarray, segment: Segment) -> Sighting:
    left, top, right, bottom = np.array(segment.box) * np.tile(grey.shape[::-1], 2)
    # Its boxes hug the ink, where RapidOCR's have a margin.
    margin = max((bottom - top) / 6, 1)
    left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
    quad = np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)
    characters = sum(len(word.text) for word in segment.words)
    sure = sum(len(word.text) for word in segment.words if (word.confidence or 0) >= _SURE)
    seen = sighting(grey, quad, "", [], [])
    # Greek or Vietnamese letters in its text are ones that it has read.
    return seen._replace(text="?", is_sure=sure > 0.7 * characters, unread=0.0)


def _read_again(page: Image.Image, quads: list[np.ndarray]) -> list[list[Sighting]]:
    """The lines with each guessed letter taken as unread, and then with each taken as read."""
    from docgraph.reading.ocr.rapid_line import read_plainly

    grey = np.asarray(page)
    lines = [(quad, read_plainly(grey, quad, True)) for quad in quads]
    return [
        [sighting(grey, quad, *line, strict=strict) for quad, line in lines]
        for strict in (True, False)
    ]
