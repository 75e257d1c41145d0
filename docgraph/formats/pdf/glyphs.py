"""A page's characters into words, by where they are printed and not only by PDFium's spaces."""

import itertools
import unicodedata
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c
import regex

from docgraph.formats.pdf.characters import (
    ACCENT,
    ACCENTS,
    DIGIT,
    HYPHEN_MARKS,
    LEFTWARD,
    LETTER,
    MARK,
    SIGN,
    UNSPACED,
    Characters,
)
from docgraph.formats.pdf.frame import Frame, Rects
from docgraph.formats.segments import WIDE_GAP

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")
_HYPHENS = str.maketrans(dict.fromkeys(HYPHEN_MARKS, "-"))
_DOTTED = {"ı": "i", "ȷ": "j"}
_LIGATURES = {unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB1D, 0xFEFD)}
_VOWEL = regex.compile("[AEIOUYaeiouy]")
# Distances are in heights of the text. A smaller gap is no space, whatever PDFium says.
TOUCHING = 0.1
# Between spread letters. Digits that are further apart are a row of a table.
_LEAST_SPACING, _WIDEST_SPACING, _WIDEST_DIGIT_SPACING = 0.04, 0.7, 0.45


class Words(NamedTuple):
    """Words in PDFium's order, on the upright page, in points."""

    texts: list[str]
    rects: Rects
    # Whether a space comes before each.
    spaced: np.ndarray
    # The index in the page's text at which each starts.
    starts: np.ndarray

    def only(self, chosen: np.ndarray) -> "Words":
        texts = [self.texts[place] for place in np.flatnonzero(chosen).tolist()]
        return Words(texts, self.rects[chosen], self.spaced[chosen], self.starts[chosen])


class Glyphs:
    """The characters that are read. Arrays about pairs describe each glyph and the one before."""

    def __init__(self, characters: Characters, frame: Frame, kept: np.ndarray) -> None:
        self._characters, self._frame = characters, frame
        self._indices, self._kinds = characters.indices, characters.kinds
        self._rects = frame.place(characters.rects())
        self._spaces = np.diff(self._indices, prepend=-1) > 1
        encoded = characters.text.encode("utf-32-le", "surrogatepass")
        self._codes = np.frombuffer(encoded, np.uint32)[self._indices]
        self._keep(kept)
        self._keep(~self._compose_accents())
        if LEFTWARD in self._kinds:
            self._mend_ligatures()

    def words(self) -> Words:
        if not len(self._codes):
            return Words([], self._rects, self._spaces, self._indices)
        self._measure()
        if (repeats := self._repeats()).any():
            self._keep(~repeats)
            self._measure()
        self._join_spaced_letters()
        starts = np.flatnonzero(self._breaks | self._spaces)
        text = self._codes.tobytes().decode("utf-32-le", "surrogatepass")
        edges = [*starts.tolist(), len(text)]
        texts = [text[start:stop] for start, stop in itertools.pairwise(edges)]
        if not text.isprintable() or (self._kinds == MARK).any():
            texts = list(map(_printable, texts))
        least = np.minimum.reduceat(self._rects[:, :2], starts)
        rects = np.concatenate([least, np.maximum.reduceat(self._rects[:, 2:], starts)], axis=1)
        words = Words(texts, rects, self._spaces[starts], self._indices[starts])
        return words if all(texts) else words.only(np.array(texts) != "")

    def _keep(self, kept: np.ndarray) -> None:
        if kept.all():
            return
        self._spaces = np.diff(np.cumsum(self._spaces)[kept], prepend=0) > 0
        self._indices, self._kinds = self._indices[kept], self._kinds[kept]
        self._rects, self._codes = self._rects[kept], self._codes[kept]

    def _glyph_starts(self) -> np.ndarray:
        """The letters of a ligature share one box. This is a mask of the first in each box."""
        return np.append(True, (self._rects[1:] != self._rects[:-1]).any(axis=1))

    def _mend_ligatures(self) -> None:
        """PDFium reverses the letters of a right-to-left ligature, unless it split that itself."""
        starts = np.flatnonzero(self._glyph_starts() | self._spaces).tolist()
        for start, stop in itertools.pairwise([*starts, len(self._codes)]):
            letters = "".join(map(chr, self._codes[start:stop].tolist()))
            if (
                len(letters) > 1
                and letters not in _LIGATURES
                and LEFTWARD in self._kinds[start:stop]
            ):
                self._codes[start:stop] = self._codes[start:stop][::-1]

    def _compose_accents(self) -> np.ndarray:
        """Put accents that are drawn apart on their letters. Returns a mask of those used up."""
        used = np.zeros(len(self._codes), bool)
        accents = np.flatnonzero((self._kinds == ACCENT) | (self._kinds == MARK))
        if not len(accents):
            return used
        letters = np.flatnonzero(self._kinds == LETTER)
        left, top, right, bottom = self._rects[letters].T
        inks = self._frame.place(self._characters.inks(self._indices[accents]))
        middles = (inks[:, :2] + inks[:, 2:]) / 2
        for accent, (x, y) in zip(accents.tolist(), middles.tolist(), strict=True):
            under = np.flatnonzero((left < x) & (x < right) & (y < bottom + 1))
            under = under[y > top[under] - 0.3 * (bottom - top)[under]]
            # In tight lines, the tail of the line above reaches the accent too.
            sign = chr(self._codes[accent])
            mark = ACCENTS.get(sign, sign)
            nearness = np.abs((bottom if mark in "\u0327\u0328\u0323" else top)[under] - y)
            for letter in letters[under[np.argsort(nearness)][:1]].tolist():
                base = chr(self._codes[letter])
                composed = unicodedata.normalize("NFC", _DOTTED.get(base, base) + mark)
                if len(composed) == 1:
                    self._codes[letter], used[accent] = ord(composed), True
        return used

    def _measure(self) -> None:
        """Find the gaps, and where a word must end even though no space follows."""
        left, top, right, bottom = self._rects.T
        kinds, own = self._kinds, np.maximum(bottom - top, 0.01)
        height = np.maximum(own[1:], own[:-1])
        overlap = np.minimum(bottom[1:], bottom[:-1]) - np.maximum(top[1:], top[:-1])
        level = overlap >= 0.4 * np.minimum(own[1:], own[:-1])
        gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height
        step = (left[1:] + right[1:] - left[:-1] - right[:-1]) / height
        leftward, unspaced = kinds == LEFTWARD, kinds == UNSPACED
        back = np.where(leftward[1:], step, -step) > TOUCHING
        # A raised digit is a word of its own until its place is known.
        digit = kinds == DIGIT
        shifted = (np.abs(np.diff(bottom)) > 0.15 * height) & (digit[1:] | digit[:-1])
        breaks = ~level | back | (gaps > WIDE_GAP) | (unspaced[1:] != unspaced[:-1])
        shifted = np.append(False, shifted & ~breaks)
        for place in np.flatnonzero(shifted & ~self._spaces).tolist():
            origins = self._characters.origins(self._indices[place - 1 : place + 1])
            baselines = self._frame.place(np.tile(origins, 2))[:, 1]
            breaks[place - 1] = abs(baselines[1] - baselines[0]) > 0.15 * height[place - 1]
        if leftward.any():
            breaks |= self._changes_direction(level)
        breaks &= (kinds[1:] != MARK) | ~level
        self._breaks = np.append(True, breaks)
        self._gaps = np.append(np.inf, np.where(level & ~back, gaps, np.inf))
        # PDFium invents spaces where it misjudges a font's widths, or in spaced-out CJK.
        doubtful = np.append(False, (gaps < TOUCHING) | (unspaced[1:] & unspaced[:-1]))
        doubtful = np.flatnonzero(doubtful & self._spaces)
        invented = doubtful[self._is_invented(doubtful)]
        self._spaces[invented] = False
        self._breaks[invented] |= unspaced[invented]

    def _changes_direction(self, level: np.ndarray) -> np.ndarray:
        """In a line with right-to-left text, each sign is a piece that has to find its place."""
        lines = np.append(0, np.cumsum(~level))
        mixed = np.isin(lines, lines[self._kinds == LEFTWARD])[1:]
        places = np.arange(len(self._kinds))
        kinds = self._kinds[np.maximum.accumulate(np.where(self._kinds == MARK, 0, places))]
        return mixed & ((kinds[1:] != kinds[:-1]) | (kinds[1:] == SIGN))

    def _is_invented(self, places: np.ndarray) -> np.ndarray:
        """Whether the space before each of these is PDFium's own."""
        before = self._indices[places] - 1
        return self._characters.ask(pdfium_c.FPDFText_IsGenerated, before) == 1

    def _repeats(self) -> np.ndarray:
        """A mask of the glyphs that are printed again, a hair's breadth away, for bold."""
        left, top, right, bottom = self._rects.T
        repeats = np.zeros(len(left), bool)
        levels = np.unique(bottom)
        apart = np.diff(levels, prepend=levels[0]) > 0.15 * np.median(bottom - top)
        rows = np.cumsum(apart)[np.searchsorted(levels, bottom)]
        order = np.argsort((rows * 2.0**21 + self._codes) * 2.0**16 + left, kind="stable")
        pairs = np.flatnonzero(
            (np.diff(self._codes[order]) == 0)
            & (np.abs(np.diff(left[order])) < 0.4 * (right - left)[order[1:]])
        )
        if not len(pairs):
            return repeats
        first, again = np.sort([order[pairs], order[pairs + 1]], axis=0)
        shift = np.abs(self._rects[first] - self._rects[again]).max(axis=1)
        firsts = self._glyph_starts()
        glyph = np.cumsum(firsts) - 1
        near = (shift < 0.15 * (bottom - top)[first]) & (glyph[first] != glyph[again])
        repeats[again[near]] = True
        repeats = np.logical_or.reduceat(repeats, np.flatnonzero(firsts))[glyph]
        # Texts that overrun each other may share a letter by chance, but not a word.
        starts = self._breaks | self._spaces
        whole = np.logical_and.reduceat(repeats, np.flatnonzero(starts))[np.cumsum(starts) - 1]
        whole[again[near & (again == first + 1)]] = True
        return whole

    def _join_spaced_letters(self) -> None:
        """Take the spaces out of letters that are evenly spread, and keep the wider ones."""
        gaps, kinds = self._gaps, self._kinds
        spread = (gaps > _LEAST_SPACING) & (kinds != UNSPACED)
        spread &= ~self._breaks
        stretches = np.flatnonzero(np.diff(spread, prepend=False, append=False)).reshape(-1, 2)
        stretches = stretches[stretches[:, 1] - stretches[:, 0] >= 2]
        # The ends of a stretch may belong to close-set words, as in "Page 1 of".
        close_set = np.append(gaps, np.inf)[stretches - (1, 0)] <= _LEAST_SPACING
        stretches += close_set * (1, -1)
        for start, stop in stretches[stretches[:, 1] - stretches[:, 0] >= 2].tolist():
            if self._spaces[start:stop].any():
                self._join_stretch(start, stop)

    def _join_stretch(self, start: int, stop: int) -> None:
        gaps = self._gaps[start:stop]
        spacing = float(np.sort(gaps)[(len(gaps) - 1) // 3])
        if spacing > _WIDEST_SPACING:
            return
        inner = start + np.flatnonzero(gaps < spacing + 0.12)
        letters = self._kinds[start - 1 : stop] == LETTER
        invented = self._is_invented(inner) | ~self._spaces[inner]
        text = "".join(map(chr, self._codes[start - 1 : stop].tolist()))
        if not invented.any():
            # Typed spaces are meant, unless they spell a word: "I N V O I C E", not "A B C D".
            spelt = letters.sum() >= max(4, 0.8 * len(text)) and text != "".join(sorted(text))
            if spelt and _VOWEL.search(text):
                self._spaces[inner] = False
        elif letters.sum() >= 3 or (len(gaps) >= 3 and spacing < _WIDEST_DIGIT_SPACING):
            self._spaces[inner[invented]] = False


def _printable(word: str) -> str:
    paired = word.translate(_HYPHENS).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", paired))
