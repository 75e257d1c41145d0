"""Segments on a level page, and how they group into lines and columns."""

import bisect
from collections.abc import Iterable
from typing import NamedTuple

import regex

from docgraph.document import Box, Segment

SAME_LINE_OVERLAP = 0.6
AMOUNT = regex.compile(r"(?<![\d.,/])\d[\d,.']*[.,]\d\d(?![.,/]?\d)|\p{Sc} ?\d")
WORDY = regex.compile(r"\p{L}{3}|\p{Lo}{2}")
TOTAL = regex.compile(
    r"(?i)\b(?:sub)?total|\b(?:totaal|summ[ae]|suma|gesamt|toplam|итого)|合[计計]|[总總][计計]|합계"
)
# A caption and its value in one segment. The colon of a time or a link is none.
CAPTIONED = regex.compile(r"\p{L}[.#]? ?[:：](?!/) ?\S")


class Placed(NamedTuple):
    """A segment with the box that it would have if the page had no slope."""

    box: Box
    segment: Segment

    @property
    def text(self) -> str:
        return self.segment.text

    @property
    def letter(self) -> float:
        """The width of an average character."""
        return self.box.width / len(self.text)

    @property
    def is_caption(self) -> bool:
        return self.text.endswith((":", "："))


Line = list[Placed]


def into_lines(placed: Iterable[Placed]) -> list[Line]:
    lines: list[Line] = []
    firsts: list[Box] = []
    for item in sorted(placed, key=lambda item: (item.box.top + item.box.bottom, item.box)):
        # A slanted line can still be open when the next one has begun.
        recent = range(max(len(lines) - 3, 0), len(lines))
        fits = [
            (_fit(item.box, lines[index]), index)
            for index in recent
            if firsts[index].bottom > item.box.top
        ]
        overlap, index = max(fits, default=(0.0, 0))
        if overlap > SAME_LINE_OVERLAP:
            bisect.insort(lines[index], item, key=lambda item: item.box.left)
        else:
            lines.append([item])
            firsts.append(item.box)
    return lines


def _fit(box: Box, line: Line) -> float:
    """How much of its height a box shares with the neighbours that it would have in a line."""
    place = bisect.bisect(line, box.left, key=lambda item: item.box.left)
    shares = []
    for other, _ in line[max(place - 1, 0) : place + 1]:
        overlap = min(box.bottom, other.bottom) - max(box.top, other.top)
        across = min(box.right, other.right) - max(box.left, other.left)
        stacked = across > 0.5 * min(box.width, other.width)
        # Padded boxes of tightly set lines overlap, but one above the other is no line.
        height = (max if stacked else min)(box.height, other.height)
        shares.append(overlap / height if height > 0 else 0.0)
    return min(shares)


def into_columns(items: Iterable[Placed]) -> list[list[Placed]]:
    """Cut at every gap that runs past all the items. Each column keeps its items' order."""
    columns: list[list[tuple[int, Placed]]] = []
    right = float("-inf")
    for number, item in sorted(enumerate(items), key=lambda pair: pair[1].box.left):
        if item.box.left >= right:
            columns.append([])
        columns[-1].append((number, item))
        right = max(right, item.box.right)
    return [[item for _, item in sorted(column, key=lambda pair: pair[0])] for column in columns]


def is_stacked(upper: Placed, lower: Placed) -> bool:
    """Whether two segments are set like successive lines of one block."""
    above, below = upper.box, lower.box
    least, most = sorted((above.height, below.height))
    left, right = below.left - above.left, below.right - above.right
    return (
        -0.5 * least < below.top - above.bottom < most < 2 * least
        and min(above.right, below.right) > max(above.left, below.left)
        and min(abs(left), abs(right), abs(left + right)) < 1.5 * upper.letter
    )


def around(items: Iterable[Placed]) -> Box:
    boxes = [item.box for item in items]
    return boxes[0] if len(boxes) == 1 else Box.around(boxes)
