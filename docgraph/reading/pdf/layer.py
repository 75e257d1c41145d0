"""A PDF page's own text: its segments, which way is up, and whether it can be trusted."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
import regex

from docgraph.document import Box, Segment, Word
from docgraph.reading.lines import UNSPACED, WIDE_GAP, clamp, is_unspaced
from docgraph.reading.pdf.drawings import may_hide_text, picture_bounds, reveal_lone_characters
from docgraph.reading.pdf.soundness import is_garbled

# PDFium puts one of these in place of a hyphen that ends a line, and leaves out the line break.
_HYPHEN_MARKS = "\x02\ufffe"
_WORD = regex.compile(
    rf"[{UNSPACED}]+|[^\s{UNSPACED}{_HYPHEN_MARKS}]+[{_HYPHEN_MARKS}]?|[{_HYPHEN_MARKS}]"
)
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")
_SAMPLE = 24

# Left, top, right, bottom in points, on the upright page.
Rect = tuple[float, float, float, float]


@dataclass(frozen=True)
class TextLayer:
    """`segments` is empty where the layer is garbled. `needs_ocr` says the page may hold more."""

    size: tuple[float, float]
    turn: int
    segments: list[Segment]
    pictures: list[Box]
    needs_ocr: bool


def read_text_layer(page: pdfium.PdfPage) -> TextLayer:
    shown = page.get_rotation()
    reveal_lone_characters(page)
    with closing(page.get_textpage()) as characters:
        upright = _upright_rotation(characters, shown)
        if upright == shown:
            return _read_upright(page, characters, turn=0)
    # PDFium orders text by the page's rotation, so it must look at the page afresh.
    page.set_rotation(upright)
    try:
        with closing(page.get_textpage()) as characters:
            return _read_upright(page, characters, turn=(shown - upright) % 360)
    finally:
        page.set_rotation(shown)


def _sample(characters: pdfium.PdfTextPage) -> list[int]:
    count = characters.count_chars()
    spread = range(0, count, max(count // _SAMPLE, 1))
    return [index for index in spread if not pdfium_c.FPDFText_IsGenerated(characters, index)]


def _upright_rotation(characters: pdfium.PdfTextPage, shown: int) -> int:
    angles = Counter(
        -round(pdfium_c.FPDFText_GetCharAngle(characters, index) / (math.pi / 2)) % 4 * 90
        for index in _sample(characters)
    )
    return next((angle for angle, n in angles.items() if n > 0.7 * angles.total()), shown)


class _Frame:
    """Maps PDF coordinates onto the page as it is shown: cropped, rotated, origin top left."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self._rotation = page.get_rotation()
        self.width, self.height = page.get_size()

    def place(self, left: float, bottom: float, right: float, top: float) -> Rect:
        if self._rotation == 0:
            return left - self._left, self._top - top, right - self._left, self._top - bottom
        if self._rotation == 90:
            return bottom - self._bottom, left - self._left, top - self._bottom, right - self._left
        if self._rotation == 180:
            x, y = self._right, self._bottom
            return x - right, bottom - y, x - left, top - y
        return self._top - top, self._right - right, self._top - bottom, self._right - left

    def box(self, rect: Rect) -> Box:
        width, height = self.width, self.height
        return clamp(rect[0] / width, rect[1] / height, rect[2] / width, rect[3] / height)


def _read_upright(page: pdfium.PdfPage, characters: pdfium.PdfTextPage, turn: int) -> TextLayer:
    frame = _Frame(page)
    size = frame.width, frame.height
    text = _text(characters)
    sample = _sample(characters)
    unmapped = sum(pdfium_c.FPDFText_HasUnicodeMapError(characters, i) == 1 for i in sample)
    if unmapped > len(sample) / 2 or is_garbled(text):
        return TextLayer(size, turn, [], [], needs_ocr=True)
    if unmapped:
        text = _without_unmapped(characters, text)
    segments = list(_segments(characters, text, frame))
    if sum(_is_invisible(characters, index) for index in sample) > len(sample) / 2:
        # A scan that has been through OCR already.
        return TextLayer(size, turn, segments, [], needs_ocr=False)
    pictures = [frame.box(frame.place(*bounds)) for bounds in picture_bounds(page)]
    return TextLayer(size, turn, segments, pictures, may_hide_text(page, pictures, segments))


def _is_invisible(characters: pdfium.PdfTextPage, index: int) -> bool:
    holder = pdfium_c.FPDFText_GetTextObject(characters, index)
    return pdfium_c.FPDFTextObj_GetTextRenderMode(holder) == pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE


def _without_unmapped(characters: pdfium.PdfTextPage, text: str) -> str:
    """For a glyph with no meaning PDFium gives its number, which is seldom right outside ASCII."""
    return "".join(
        sign
        if sign.isascii() or not pdfium_c.FPDFText_HasUnicodeMapError(characters, index)
        else " "
        for index, sign in enumerate(text)
    )


def _text(characters: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of PDFium's indices."""
    count = characters.count_chars()
    text = characters.get_text_range()
    if len(text) == count:
        return text
    # The quick call leaves out control characters and joins surrogate pairs.
    codes = (pdfium_c.FPDFText_GetUnicode(characters.raw, index) for index in range(count))
    return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)


def _words(
    characters: pdfium.PdfTextPage, text: str, frame: _Frame
) -> Iterator[tuple[int, int, Rect]]:
    """Each word's start, stop and place. Asking only for its two ends saves most of the time."""
    handle, found = characters.raw, pdfium_c.FS_RECTF()
    # The loose box is the font's, so it is right even when the font is not installed.
    ask = pdfium_c.FPDFText_GetLooseCharBox

    def place(index: int) -> Rect:
        ask(handle, index, found)
        return frame.place(found.left, found.bottom, found.right, found.top)

    def pieces(start: int, stop: int) -> Iterator[tuple[int, int, Rect]]:
        first = place(start)
        if stop - start == 1:
            yield start, stop, first
            return
        last = place(stop - 1)
        left, top = min(first[0], last[0]), min(first[1], last[1])
        right, bottom = max(first[2], last[2]), max(first[3], last[3])
        height = max(first[3] - first[1], last[3] - last[1])
        level = bottom - top < 1.6 * height and right - left < 1.3 * height * (stop - start)
        if level or abs(math.sin(pdfium_c.FPDFText_GetCharAngle(handle, start))) > 0.1:
            yield start, stop, (left, top, right, bottom)
        else:  # PDFium missed a break.
            yield from pieces(start, (start + stop) // 2)
            yield from pieces((start + stop) // 2, stop)

    for match in _WORD.finditer(text):
        yield from pieces(*match.span())


def _segments(characters: pdfium.PdfTextPage, text: str, frame: _Frame) -> Iterator[Segment]:
    words: list[Word] = []
    printed, end = "", 0
    before: Rect = (0, 0, 0, 0)
    for start, stop, rect in _words(characters, text, frame):
        left, top, right, bottom = rect
        word = text[start:stop]
        if not word.isprintable():
            word = _printable(word)
        on_page = right > 0 and bottom > 0 and left < frame.width and top < frame.height
        if not (word and on_page):
            continue
        if words:
            height = max(bottom - top, before[3] - before[1])
            overlap = min(bottom, before[3]) - max(top, before[1])
            gap = max(left - before[2], before[0] - right)
            if gap > WIDE_GAP * height or overlap < 0.4 * min(bottom - top, before[3] - before[1]):
                yield Segment(printed, Box.around(word.box for word in words), tuple(words))
                words, printed = [], ""
            elif start > end:
                # PDFium invents spaces where it misjudges a font's widths, or in spaced-out CJK.
                doubtful = gap < 0.1 * height or (is_unspaced(word) and is_unspaced(printed[-1]))
                if not (doubtful and pdfium_c.FPDFText_IsGenerated(characters.raw, end)):
                    printed += " "
        words.append(Word(word, frame.box(rect)))
        printed += word
        before, end = rect, stop
    if words:
        yield Segment(printed, Box.around(word.box for word in words), tuple(words))


def _printable(word: str) -> str:
    if word[-1] in _HYPHEN_MARKS:
        word = word[:-1] + "-"
    paired = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return _UNPRINTABLE.sub("", paired)
