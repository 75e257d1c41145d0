"""The user's own OCR files: ICDAR box files, hOCR and Tesseract TSV, told apart by content."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from PIL import ImageFilter

from docgraph.document import Word
from docgraph.errors import DocumentError
from docgraph.formats.image_file import ImageFile
from docgraph.formats.orientation import AS_SHOWN, Orientation, Size
from docgraph.formats.page_file import PageFile
from docgraph.formats.plain_text import read_text
from docgraph.formats.segments import split_at_gaps
from docgraph.formats.words.boxes import box_page, numbers
from docgraph.formats.words.hocr import parse_hocr
from docgraph.formats.words.supplied import SuppliedPage

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_TSV_COLUMNS = 12
_TSV_PAGE, _TSV_WORD = 1, 5
_INK_SIDE = 600
# Degrees anticlockwise that undo an orientation.
_TURNS_BACK = {6: 90.0, 8: 270.0}


def read_words(path: Path, file: PageFile) -> list[SuppliedPage]:
    """The pages of a document, with their text from a words file."""
    text = read_text(path)

    @functools.cache
    def parsed(orientation: Orientation, turned: bool = False) -> list[SuppliedPage]:
        size = file.size(0)
        pages = _parse(text, size[::-1] if turned else size, orientation)
        if len(pages) != len(file):
            raise DocumentError(
                f"The words file {path} covers {len(pages)} page(s), but the document has "
                f"{len(file)}; give one hOCR or TSV file for all its pages."
            )
        return pages

    try:
        return [_page(parsed, file, index) for index in range(len(file))]
    except ValueError as error:
        raise DocumentError(
            f"The words file {path} cannot be read: {error}. "
            "It must be an ICDAR box file, hOCR or Tesseract TSV."
        ) from error


def _parse(text: str, first_size: Size, orientation: Orientation) -> list[SuppliedPage]:
    if text.lstrip().startswith("<"):
        pages = parse_hocr(text, orientation)
        return [SuppliedPage((page.width, page.height), page.segments) for page in pages]
    if text.startswith("level\t"):
        return _tsv_pages(text, orientation)
    return [box_page(_rows(text), first_size, orientation)]


def _page(parsed: Callable[..., list[SuppliedPage]], file: PageFile, index: int) -> SuppliedPage:
    """Some engines heed EXIF and some don't, so the boxes go the way that puts them on ink."""
    size = file.size(index)
    if not isinstance(file, ImageFile) or (stored := file.orientation(index)) == AS_SHOWN:
        return parsed(AS_SHOWN)[index]._replace(size=size)
    ink, fits, faults = _ink(file, index), {}, []
    for orientation in (AS_SHOWN, stored):
        try:
            fits[orientation] = _ink_under(parsed(orientation)[index], ink)
        except ValueError as error:
            faults.append(error)
    if not fits:
        raise faults[0]
    best = max(fits, key=fits.__getitem__)
    page = parsed(best)[index]
    if best.code in _TURNS_BACK and _runs_down(page):
        # A camera held flat over the paper guesses, and here the stored image was the upright one.
        upright = parsed(AS_SHOWN, turned=True)[index]
        return upright._replace(size=best.size(size), turn=_TURNS_BACK[best.code])
    return page._replace(size=size)


def _ink(file: ImageFile, index: int) -> np.ndarray:
    grey = file.render(index, min(_INK_SIDE / max(file.size(index)), 1)).convert("L")
    return np.abs(np.asarray(grey, np.float32) - np.asarray(grey.filter(ImageFilter.BoxBlur(3))))


def _ink_under(page: SuppliedPage, ink: np.ndarray) -> float:
    covered = np.zeros(ink.shape, bool)
    for segment in page.segments:
        left, top, right, bottom = (np.array(segment.box) * (ink.shape[::-1] * 2)).astype(int)
        covered[top : bottom + 1, left : right + 1] = True
    return float(ink[covered].mean()) if covered.any() else 0.0


def _runs_down(page: SuppliedPage) -> bool:
    boxes = [segment.box for segment in page.segments if len(segment.text) > 3]
    width, height = page.size
    return 2 * sum(box.height * height > box.width * width for box in boxes) > len(boxes)


def _rows(text: str) -> list[tuple[int, str]]:
    return [(number, row) for number, row in enumerate(_LINE_BREAK.split(text), 1) if row.strip()]


def _tsv_pages(text: str, orientation: Orientation) -> list[SuppliedPage]:
    pages: list[tuple[Size, dict[tuple[float, ...], list[Word]]]] = []
    for number, row in _rows(text)[1:]:
        # Tesseract quotes nothing, so a csv reader would trip over a printed quotation mark.
        cells = row.split("\t", _TSV_COLUMNS - 1)
        level, _, block, paragraph, line, _, *bounds, percent = numbers(cells, 11, number)
        left, top, across, down = bounds
        word = "".join("".join(cells[_TSV_COLUMNS - 1 :]).split())
        if level == _TSV_PAGE and across > 0 and down > 0:
            pages.append(((across, down), defaultdict(list)))
        elif level == _TSV_WORD and word:
            if not pages:
                raise ValueError(f"line {number} comes before any row of level 1, the page")
            size, lines = pages[-1]
            box = orientation.box(left, top, left + across, top + down, size)
            lines[block, paragraph, line].append(
                Word(word, box, None if percent < 0 else int(percent) / 100)
            )
    return [_tsv_page(*orientation.size(size), lines.values()) for size, lines in pages]


def _tsv_page(width: float, height: float, lines: Iterable[list[Word]]) -> SuppliedPage:
    segments = (part for line in lines for part in split_at_gaps(line, width / height))
    return SuppliedPage((width, height), list(segments))
