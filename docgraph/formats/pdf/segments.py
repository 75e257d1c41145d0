"""The text that is switched on in a PDF page, as segments."""

from collections.abc import Container
from contextlib import closing
from itertools import repeat
from typing import NamedTuple

import numpy as np
import regex

from docgraph.document import Box, Segment, Word
from docgraph.formats.pdf.characters import LEFTWARD, Characters
from docgraph.formats.pdf.frame import Frame
from docgraph.formats.pdf.glyphs import TOUCHING, Glyphs, Words
from docgraph.formats.pdf.leftward import in_reading_order
from docgraph.formats.pdf.raised import attach_raised_digits
from docgraph.formats.pdf.soundness import has_lost_words, is_garbled
from docgraph.formats.segments import WIDE_GAP

_LOST = "Some of its letters have no meaning in their font; set the reader's text_layer to false."


class PageText(NamedTuple):
    segments: list[Segment]
    garbled: bool = False
    doubt: str | None = None


def read_text(
    frame: Frame, hidden: Container[object] = (), body: bool = True, bounded: bool = True
) -> PageText:
    """`hidden` names characters to leave out. Unless `bounded`, boxes may lie off the page.

    Only a page's `body` is expected to look like writing.
    """
    with closing(frame.page.get_textpage()) as text_page:
        characters = Characters(text_page)
        indices, text = characters.indices, characters.text
        unmapped = characters.unmapped_share()
        if unmapped > 0.5 or (body and is_garbled(text)):
            return PageText([], garbled=True)
        kept = np.ones(len(indices), bool)
        if hidden:
            kept[:] = [name not in hidden for name in characters.names(indices)]
        lost = has_lost_words(text)
        if unmapped:
            # A glyph's number is seldom the right character outside ASCII.
            beyond = np.array([not text[index].isascii() for index in indices.tolist()])
            dropped = beyond & characters.unmapped(indices)
            lost |= regex.search(b"\1\1\1", dropped.tobytes()) is not None
            kept &= ~dropped
        words = attach_raised_digits(Glyphs(characters, frame, kept).words(), characters, frame)
    if bounded and not (on_page := frame.holds(words.rects)).all():
        words = words.only(on_page)
    if not words.texts:
        return PageText([])
    runs_on = None
    if (characters.kinds == LEFTWARD).any():
        words, runs_on = in_reading_order(words)
    return PageText(_segments(words, runs_on, frame, bounded), doubt=_LOST if lost else None)


def _segments(
    words: Words, runs_on: np.ndarray | None, frame: Frame, bounded: bool
) -> list[Segment]:
    left, top, right, bottom = words.rects.T
    heights = bottom - top
    height = np.maximum(heights[1:], heights[:-1])
    overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
    gaps = left[1:] - right[:-1]
    # Text that is drawn back over earlier text does not go on from it.
    parted = (gaps > WIDE_GAP * height) | (left[1:] < left[:-1] - TOUCHING * height)
    parted |= overlap < 0.4 * np.minimum(heights[1:], heights[:-1])
    parted = np.append(True, parted)
    if runs_on is not None:
        parted &= ~runs_on
    starts = np.flatnonzero(parted)
    places = words.rects / (frame.size * 2)
    if bounded:
        places = places.clip(0.0, 1.0)
    outlines = np.concatenate(
        [np.minimum.reduceat(places[:, :2], starts), np.maximum.reduceat(places[:, 2:], starts)], 1
    )
    # A named tuple's own constructor is Python code, which takes twice as long.
    boxes = map(tuple.__new__, repeat(Box), places.tolist())
    found = list(
        map(tuple.__new__, repeat(Word), zip(words.texts, boxes, repeat(None), repeat(())))
    )
    spaces = (words.spaced & ~parted).tolist()
    printed = [
        " " + text if space else text for text, space in zip(words.texts, spaces, strict=True)
    ]
    edges = [*starts.tolist(), len(found)]
    return [
        Segment("".join(printed[start:stop]), Box._make(outline), tuple(found[start:stop]))
        for start, stop, outline in zip(edges, edges[1:], outlines.tolist(), strict=False)
    ]
