"""Raised digits, which are cents or a footnote's number, and never more digits of an amount."""

import numpy as np
import regex

from docgraph.formats.pdf.characters import Characters
from docgraph.formats.pdf.frame import Frame, meetings
from docgraph.formats.pdf.glyphs import Words

_SHORT_NUMBER = regex.compile(r"[0-9]{1,3}(?:,[0-9]{1,2})*[)*,]?")
_WHOLE_PRICE = regex.compile(r"\p{Sc}(?:[0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)\.?$")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# In heights of the text that they are beside.
_WIDEST_GAP, _LEAST_RISE = 0.4, 0.15


def attach_raised_digits(words: Words, characters: Characters, frame: Frame) -> Words:
    """Join each raised number to the word that it is beside, in superscript digits."""
    texts, rects = words.texts, words.rects
    numbers = np.array(
        [
            place
            for place, text in enumerate(texts)
            if "0" <= text < ":" and len(text) < 9 and _SHORT_NUMBER.fullmatch(text)
        ],
        int,
    )
    heights = rects[:, 3] - rects[:, 1]
    reach = rects[numbers] + heights[numbers, None] * (-1, 0, 1, 0)
    kept = np.ones(len(texts), bool)
    for number, host, _ in meetings(reach, rects):
        number = numbers[number]
        small, large = rects[number], rects[host]
        after = small[:, 0] + small[:, 2] > large[:, 0] + large[:, 2]
        gap = np.where(after, small[:, 0] - large[:, 2], large[:, 0] - small[:, 2]) / heights[host]
        rise = (large[:, 3] - small[:, 3]) / heights[host]
        smaller = heights[number] < 0.9 * heights[host]
        # Between equals, only what abuts: the cells of a table may be out of line.
        near = np.where(smaller, gap < _WIDEST_GAP, after & (gap < 0.1))
        near &= (gap > -0.2) & (heights[number] < 1.05 * heights[host])
        pairs = np.flatnonzero(near & (rise > _LEAST_RISE) & (rise < 0.75))
        for pair in sorted(pairs.tolist(), key=lambda pair: not after[pair]):
            raised, beside = number[pair], host[pair]
            origins = characters.origins(words.starts[[raised, beside]])
            high, low = frame.place(np.tile(origins, 2))[:, 1]
            if kept[raised] and kept[beside] and low - high > _LEAST_RISE * heights[beside]:
                kept[raised] = False
                _attach(words, raised, beside, after[pair])
    return words if kept.all() else words.only(kept)


def _attach(words: Words, raised: int, host: int, after: bool) -> None:
    digits, text = words.texts[raised], words.texts[host]
    if not after:
        words.texts[host] = digits.translate(_SUPERSCRIPTS) + text
        words.spaced[host] |= words.spaced[raised]
    elif len(digits) == 2 and digits.isdecimal() and _WHOLE_PRICE.search(text):
        words.texts[host] = f"{text.removesuffix('.')}.{digits}"
    else:
        words.texts[host] = text + digits.translate(_SUPERSCRIPTS)
    words.rects[host, 0] = min(words.rects[host, 0], words.rects[raised, 0])
    words.rects[host, 2] = max(words.rects[host, 2], words.rects[raised, 2])
