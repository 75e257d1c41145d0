"""Where each token stands on its page."""

from typing import NamedTuple

import numpy as np

from docgraph.document import Segment
from docgraph.fields.tokens import Tokens, once_a_document

_TINY = 1e-4


class Places(NamedTuple):
    """A row a token. Across, 0 and 1 are the edges of the page's text; down, those of the page."""

    page: np.ndarray
    # Counted through the document.
    line: np.ndarray
    left: np.ndarray
    right: np.ndarray
    top: np.ndarray
    height: np.ndarray
    # Whether a space, or the start of a segment, comes before it.
    starts_word: np.ndarray
    # Its left edge on the page, which a table keeps from page to page.
    page_left: np.ndarray


@once_a_document
def places_of(tokens: Tokens) -> Places:
    pages, segments = tokens.document.pages, tokens.document.segments
    line_sizes = np.array([len(line) for page in pages for line in page.lines], int)
    lines = np.arange(len(line_sizes)).repeat(line_sizes)
    page = np.arange(len(pages)).repeat([len(each.lines) for each in pages])[lines]
    left, top, right, bottom = np.array([each.box for each in segments]).reshape(-1, 4).T
    low, high = np.ones(len(pages)), np.zeros(len(pages))
    np.minimum.at(low, page, left)
    np.maximum.at(high, page, right)
    own, offsets, sides = tokens.segments, *_word_sides(segments)
    origin, width = low[page[own]], np.maximum(high - low, _TINY)[page[own]]
    page_left = np.interp(tokens.starts, offsets, sides)
    return Places(
        page[own],
        lines[own],
        (page_left - origin) / width,
        (np.interp(tokens.stops, offsets, sides) - origin) / width,
        top[own],
        np.maximum(bottom - top, _TINY)[own],
        tokens.starts > np.append(-1, tokens.stops[:-1]),
        page_left,
    )


def _word_sides(segments: list[Segment]) -> tuple[list[int], list[float]]:
    """Offsets in the document's text, each with how far across the page it lies."""
    offsets, sides, start = [-1], [0.0], 0
    for segment in segments:
        text, position = segment.text, 0
        for word in segment.words or [segment]:
            if word.text and (at := text.find(word.text, position)) >= 0:
                position = at + len(word.text)
                offsets += start + at, start + position
                sides += word.box[0], word.box[2]
        start += len(text) + 1
    return offsets, sides
