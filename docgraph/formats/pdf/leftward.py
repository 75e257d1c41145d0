"""Lines with right-to-left text, from the order in which they lie to the order of reading."""

import itertools
import unicodedata
from collections.abc import Iterator

import numpy as np
import regex

from docgraph.formats.pdf.frame import around
from docgraph.formats.pdf.glyphs import TOUCHING, Words
from docgraph.formats.segments import WIDE_GAP

_SHAPED = regex.compile(r"[\ufb1d-\ufdff\ufe70-\ufefc]+")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")
# Over a letter a piece: R runs leftwards, L rightwards, 1 is digits, $ goes with digits, . may
# be inside a number, and n is any other sign. A space is a piece too, an n.
_NUMBER = r"\$*1+(?:\.1+)*\$*"
_RIGHTWARD_RUN = regex.compile(rf"L(?:[^R]*[L1])?|{_NUMBER}")
_LEFTWARD_RUN = regex.compile(r"R(?:[^L]*R)?")
_LETTERS = {"R": "R", "AL": "R", "L": "L", "EN": "1", "AN": "1", "ET": "$", "CS": ".", "ES": "."}

# A word's text, and its row in the page's words. A space has none.
Piece = tuple[str, int | None]


def in_reading_order(words: Words) -> tuple[Words, np.ndarray]:
    """The words, and a mask of those that run on from the word before, wherever that lies."""
    rects = words.rects
    heights = rects[:, 3] - rects[:, 1]
    overlap = np.minimum(rects[1:, 3], rects[:-1, 3]) - np.maximum(rects[1:, 1], rects[:-1, 1])
    ends = np.flatnonzero(overlap < 0.4 * np.minimum(heights[1:], heights[:-1])) + 1
    found: list[tuple[str, np.ndarray, bool, int, bool]] = []
    for line in np.split(np.arange(len(rects)), ends):
        if all(_letter(words.texts[row]) != "R" for row in line):
            found += [(words.texts[i], rects[i], words.spaced[i], i, False) for i in line]
            continue
        for segment in _segments(words, line[np.argsort(rects[line, 0] + rects[line, 2])]):
            pieces = _reordered(segment)
            groups = itertools.groupby(pieces, lambda piece: piece[1] is not None)
            for count, word in enumerate(list(group) for is_word, group in groups if is_word):
                rows = [row for _, row in word if row is not None]
                text = _SHAPED.sub(_unshaped, "".join(text for text, _ in word))
                found.append((text, around(rects[rows]), True, rows[0], count > 0))
    texts, places, spaced, rows, runs_on = map(list, zip(*found, strict=True))
    return Words(texts, np.array(places), np.array(spaced), words.starts[rows]), np.array(runs_on)


def _letter(text: str) -> str:
    return _LETTERS.get(unicodedata.bidirectional(text[0]), "n")


def _unshaped(match: regex.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _segments(words: Words, rows: np.ndarray) -> Iterator[list[Piece]]:
    """A line's pieces from left to right, with its spaces, cut at wide gaps."""
    left, top, right, bottom = words.rects[rows].T
    gaps = (left[1:] - np.maximum.accumulate(right)[:-1]) / max((bottom - top).max(), 0.01)
    pieces: list[Piece] = []
    for row, gap in zip(rows.tolist(), [0, *gaps], strict=True):
        if gap > WIDE_GAP:
            yield pieces
            pieces = []
        elif gap > TOUCHING:
            pieces.append((" ", None))
        pieces.append((words.texts[row], row))
    yield pieces


def _reordered(pieces: list[Piece]) -> list[Piece]:
    letters = "".join(_letter(text) for text, _ in pieces)
    strong = [(letter, len(text)) for letter, (text, _) in zip(letters, pieces, strict=True)]
    strong = [(letter, length) for letter, length in strong if letter in "LR"]
    leftward = sum(length for letter, length in strong if letter == "R")
    # A line that starts with a Latin label and ends in Arabic looks the same either way.
    ends = {letter for letter, _ in strong[:1] + strong[-1:]}
    labelled = regex.match(r"[^R]*L\.n+R", letters) is not None
    if ends == {"R"} or (
        "R" in ends and not labelled and 2 * leftward >= sum(n for _, n in strong)
    ):
        return _from_the_right(pieces, letters)
    for match in _LEFTWARD_RUN.finditer(letters):
        run = slice(*match.span())
        pieces[run] = _from_the_right(pieces[run], match[0])
    return pieces


def _from_the_right(pieces: list[Piece], letters: str) -> list[Piece]:
    pieces = list(pieces)
    for match in _RIGHTWARD_RUN.finditer(letters):
        run = slice(*match.span())
        pieces[run] = pieces[run][::-1]
    pieces.reverse()
    # Some programs name a bracket by its shape and others by its role, and PDFium mirrors some.
    brackets = [place for place, (text, _) in enumerate(pieces) if text in "()[]{}"]
    for opening, closing in zip(brackets[::2], brackets[1::2], strict=False):
        for place, wrong in ((opening, ")]}"), (closing, "([{")):
            text, row = pieces[place]
            pieces[place] = text.translate(_MIRRORED) if text in wrong else text, row
    return pieces
