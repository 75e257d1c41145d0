"""Giving regions their words, and putting them in reading order."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from docgraph.document import Box, Region, Segment
from docgraph.formats.segments import Lines

# In heights of the text: a wider gap between two lines ends a paragraph.
_PARAGRAPH_GAP = 0.9
_OPEN_PARAGRAPHS = 32
_NOWHERE = -1


def fill_regions(found: Sequence[Region], lines: Lines) -> tuple[Region, ...]:
    """Give each word to the smallest region around it. Words outside all form new regions."""
    found = sorted(found, key=lambda region: region.box.width * region.box.height)
    boxes = np.array([region.box for region in found]).reshape(-1, 4)
    inside: dict[int, list[tuple[int, Segment]]] = defaultdict(list)
    for number, line in enumerate(lines):
        for segment in line:
            for owner, part in _parts(segment, boxes):
                inside[owner].append((number, part))
    regions = [
        replace(region, text=_text(inside[index]))
        for index, region in enumerate(found)
        if inside[index] or region.kind in ("figure", "table", "other")
    ]
    for paragraph in _paragraphs(inside[_NOWHERE]):
        regions.append(Region(_text(paragraph), Box.around(part.box for _, part in paragraph)))
    return tuple(reading_order(regions))


def reading_order(regions: list[Region]) -> Iterator[Region]:
    """Cut the page again and again: between columns if it has any, else at its widest gap."""
    pending = [regions]
    while pending:
        group = pending.pop()
        if halves := _cut(group, axis=0) or _cut(group, axis=1):
            pending += reversed(halves)
        else:
            yield from sorted(group, key=lambda region: (region.box.top, region.box.left))


def _cut(regions: list[Region], axis: int) -> list[list[Region]]:
    ordered = sorted(regions, key=lambda region: region.box[axis])
    ends = itertools.accumulate((region.box[axis + 2] for region in ordered), max)
    gaps = [region.box[axis] - end for region, end in zip(ordered[1:], ends, strict=False)]
    if not gaps or (widest := max(gaps)) <= 0:
        return []
    # All gaps about as wide are cut at once, or a long even list would take quadratic time.
    cuts = [0, *(index for index, gap in enumerate(gaps, 1) if gap > 0.9 * widest), len(ordered)]
    groups = [ordered[start:stop] for start, stop in itertools.pairwise(cuts)]
    if axis == 0:
        # A date at the top right and a greeting lower left are not two columns.
        spans = [Box.around(region.box for region in group) for group in groups]
        if any(left.top >= right.bottom for left, right in itertools.pairwise(spans)):
            return []
    return groups


def _parts(segment: Segment, boxes: np.ndarray) -> Iterator[tuple[int, Segment]]:
    """Cut a segment where its words pass from one region into another."""
    if not len(boxes):
        yield _NOWHERE, segment
        return
    places = np.array([word.box for word in segment.words])
    centres = (places[:, None, :2] + places[:, None, 2:]) / 2
    holds = ((boxes[:, :2] <= centres) & (centres <= boxes[:, 2:])).all(axis=2)
    owners = np.where(holds.any(axis=1), holds.argmax(axis=1), _NOWHERE).tolist()
    stop = 0
    for owner, run in itertools.groupby(zip(owners, segment.words, strict=True), lambda p: p[0]):
        words, start = tuple(word for _, word in run), stop
        for word in words:
            stop = segment.text.index(word.text, stop) + len(word.text)
        text = segment.text[start:stop].strip()
        yield owner, Segment(text, Box.around(word.box for word in words), words)


def _paragraphs(parts: list[tuple[int, Segment]]) -> list[list[tuple[int, Segment]]]:
    paragraphs: list[list[tuple[int, Segment]]] = []
    for number, part in parts:
        for paragraph in reversed(paragraphs[-_OPEN_PARAGRAPHS:]):
            if _continues(paragraph[-1][1].box, part.box):
                paragraph.append((number, part))
                break
        else:
            paragraphs.append([(number, part)])
    return paragraphs


def _continues(above: Box, box: Box) -> bool:
    height = min(above.height, box.height)
    return (
        min(above.right, box.right) > max(above.left, box.left)
        and -height < box.top - above.bottom < _PARAGRAPH_GAP * height
    )


def _text(parts: list[tuple[int, Segment]]) -> str:
    lines = itertools.groupby(parts, lambda numbered: numbered[0])
    return "\n".join(" ".join(part.text for _, part in line) for _, line in lines)
