"""The little that is kept of a page to compare it with its neighbours."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple, Self

import numpy as np
import regex

from docgraph.document import Box, Page, Segment
from docgraph.features.pages.numbering import PageNumber, page_numbers
from docgraph.features.terms import hashed, terms
from docgraph.features.tfidf import line_shapes

# The columns that a page's terms are hashed into.
TERM_COLUMNS = 1 << 16
_EDGE_LINES, _HEAD_LINES = 3, 10
_GRID = 6
# A document's own number and date stand above this.
_HEADER, _MOST_IN_HEADER = 0.33, 300
# Ideographs say as much as several letters each.
_LEAST_PROSE_BYTES = 35
_CODE = regex.compile(r"\d[\d\p{P}]{2,}\d|\p{L}\d{3}")
_SECTION = regex.compile(r"(\d{1,2})[.)、](?!\d{2})|([一二三四五六七八九十])、")


class Line(NamedTuple):
    text: str
    box: Box


class Printed(NamedTuple):
    """A word, in lower case, at its place."""

    text: str
    left: float
    right: float
    middle: float

    @property
    def is_code(self) -> bool:
        """Such as a document's number, a date or an amount."""
        return bool(_CODE.search(self.text))


@dataclass(frozen=True)
class Profile:
    size: tuple[float, float]
    is_scan: bool
    numbers: set[PageNumber]
    lines: list[Line]
    # The lines that may be part of a sentence
    prose: list[Line]
    words: set[str]
    head: set[str]
    foot: set[str]
    codes: set[str]
    # The words of its upper part, in reading order
    header: list[Printed]
    sections: list[int]
    # Its usual text height, character width, line distance, and left and right margins
    measures: tuple[float, ...]
    # The height of its largest text near the top, in usual heights
    title: float
    # Its hashed terms as a sparse row, and the look of the whole page
    columns: np.ndarray
    weights: np.ndarray
    image: np.ndarray | None

    @classmethod
    def of(cls, page: Page, image: np.ndarray | None) -> Self:
        lines = [_line(line) for line in page.lines]
        by_line = [terms(line.text) for line in lines]
        printed = [
            Printed(text.casefold(), box.left, box.right, (box.top + box.bottom) / 2)
            for segment in page.segments
            for text, box, *_ in segment.words
        ]
        prose = [
            line
            for line, parts in zip(lines, page.lines, strict=True)
            if len(parts) < 3 and len(line.text.encode(errors="replace")) >= _LEAST_PROSE_BYTES
        ]
        measures = _measures(page.segments, prose or lines)
        heights = [part.box.height for line in page.lines[:_HEAD_LINES] for part in line]
        return cls(
            (page.width, page.height),
            page.origin == "ocr",
            page_numbers(page),
            lines,
            prose,
            _joined(by_line),
            _joined(by_line[:_EDGE_LINES]),
            _joined(by_line[-_EDGE_LINES:]),
            {word.text for word in printed if word.is_code},
            [word for word in printed if word.middle < _HEADER][:_MOST_IN_HEADER],
            [_section(found) for line in lines if (found := _SECTION.match(line.text))],
            measures,
            max(heights) / measures[0] if heights else 1,
            *_sparse_row(page, lines, by_line),
            image,
        )


def _line(parts: tuple[Segment, ...]) -> Line:
    text = unicodedata.normalize("NFKC", " ".join(part.text for part in parts))
    return Line(text.strip(), Box.around(part.box for part in parts))


def _joined(by_line: list[list[str]]) -> set[str]:
    return {term for line in by_line for term in line}


def _section(found: regex.Match[str]) -> int:
    return int(found[1] or unicodedata.numeric(found[2]))


def _measures(segments: list[Segment], lines: list[Line]) -> tuple[float, ...]:
    if not segments:
        return ()
    longest = sorted(segments, key=lambda part: len(part.text))[len(segments) // 2 :]
    steps = [below.box.bottom - above.box.bottom for above, below in pairwise(lines)]
    measures = (
        median(part.box.height for part in longest),
        median(part.box.width / max(len(part.text), 1) for part in longest),
        median(steps or [0]),
        float(np.quantile([line.box.left for line in lines], 0.2)),
        float(np.quantile([line.box.right for line in lines], 0.8)),
    )
    return tuple(max(each, 1e-4) for each in measures)


def _sparse_row(
    page: Page, lines: list[Line], by_line: list[list[str]]
) -> tuple[np.ndarray, np.ndarray]:
    """Several views of the page, which count equally."""
    views = {
        "words": _joined(by_line),
        "head": _joined(by_line[:_HEAD_LINES]),
        "foot": _joined(by_line[-_HEAD_LINES:]),
        "top": _joined(by_line[:_EDGE_LINES]),
        "first": {shape for line in lines[:_EDGE_LINES] for shape in line_shapes(line.text)},
        "last": {shape for line in lines[-_EDGE_LINES:] for shape in line_shapes(line.text)},
        "layout": {
            f"{int(box.top * 2 * _GRID)} {int(box.left * _GRID)} {int(box.right * _GRID)}"
            for box in (part.box for part in page.segments)
        },
    }
    row: dict[int, float] = defaultdict(float)
    for view, found in views.items():
        for term in sorted(found):
            row[hashed(f"{view} {term}") % TERM_COLUMNS] += (len(views) * len(found)) ** -0.5
    return np.array(list(row), np.int32), np.array(list(row.values()), np.float32)
