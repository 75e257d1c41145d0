"""Whether a page was read well, judged from its lines and the ink under them."""

import statistics
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from docgraph.reading.ocr.ink import is_marked, lettering, missed_print
from docgraph.reading.ocr.quads import cut_out, sides

OTHER_SCRIPT = "Some of the text is in letters that OCR cannot read with these settings."

# A recogniser that is less sure of a line's average character has usually misread it.
_SURE = 0.85
_GUESS = 0.8
# Shares of the page's print.
_MUCH, _MOST = 0.1, 0.35
# In pixels and grey levels. Below these, mistakes come even with high confidence.
_TINY_LINE, _FAINT_INK = 9, 20
# Print this large and clean is passed over only because its letters are unknown.
_PLAIN_LINE, _PLAIN_CLARITY = 14, 0.8
_RULE = regex.compile(r"[\s\p{P}\p{S}]*[-=*#_~][\s\p{P}\p{S}]*")
_GREEK = regex.compile(r"\p{Greek}")
_LETTER = regex.compile(r"\p{L}")
# The recogniser has these of Vietnamese's letters, and drops the vowels that have two marks.
_HORNED, _VIETNAMESE = regex.compile("(?i)[ơư]"), regex.compile("(?i)[ơưđ]")
_NO_VOWEL = regex.compile(r"\b(?i:ngh?|[cknpt]h|tr|[bcdđghlmnstvx])(?:ng|nh|ch|[cmnpt])\b(?!\.)")


class Sighting(NamedTuple):
    """One line of print. `letters` and `unread` are lengths, in heights of the line."""

    quad: np.ndarray
    text: str
    is_sure: bool
    letters: float
    unread: float = 0.0
    clarity: float = 0.0
    contrast: float = 255.0

    @property
    def height(self) -> float:
        return sides(self.quad)[1]

    @property
    def is_plain(self) -> bool:
        return self.height >= _PLAIN_LINE and self.clarity >= _PLAIN_CLARITY

    @property
    def is_passed_over(self) -> bool:
        return self.unread > self.letters / 4


def sighting(
    grey: np.ndarray,
    quad: np.ndarray,
    text: str,
    sureness: list[float],
    places: list[float],
    strict: bool = False,
) -> Sighting:
    """Hold a line's characters, with their places along it from 0 to 1, against its ink.

    If `strict`, the ink under a character that is only a guess counts as unread.
    """
    length, height = sides(quad)
    printed = [index for index, character in enumerate(text) if not character.isspace()]
    is_sure = bool(printed) and statistics.fmean(sureness[index] for index in printed) >= _SURE
    if length < 1.5 * height or _RULE.fullmatch(text):
        return Sighting(quad, text, is_sure, letters=0.0)
    crop = cut_out(grey, quad)
    unread, clarity, contrast = lettering(crop)
    letters = int(unread.sum()) / height
    for index in printed:
        if strict and sureness[index] < _GUESS:
            continue
        middle = places[index] * length
        unread[max(round(middle - height / 2), 0) : round(middle + height / 2) + 1] = False
    return Sighting(quad, text, is_sure, letters, int(unread.sum()) / height, clarity, contrast)


def is_other_script(lines: Sequence[Sighting]) -> bool:
    """Whether the page is mainly in a script that RapidOCR's recogniser lacks."""
    text = " ".join(line.text for line in lines)
    greek = len(_GREEK.findall(text))
    if greek >= max(8, _MOST * len(_LETTER.findall(text))) or _is_vietnamese(text):
        return True
    lost = [line for line in lines if line.is_plain and line.is_passed_over]
    return (
        sum(line.unread for line in lost) > 2.5
        and _share(lines, lambda line: line.is_plain and line.is_passed_over) >= _MOST
        and _share(lines, _is_well_read_wording) < _MOST
    )


def doubt_about(
    grey: np.ndarray, lines: Sequence[Sighting], most_unsure: float = _MUCH
) -> str | None:
    """Why text may be missing or wrong, if it may."""
    if not any(line.text.strip() and (line.is_sure or line.letters) for line in lines):
        return "The page has marks, but no text could be read." if is_marked(grey) else None
    text = " ".join(line.text for line in lines)
    if (
        any(line.is_plain and line.is_passed_over and line.unread > 1.75 for line in lines)
        or any(len(_GREEK.findall(line.text)) > 3 for line in lines)
        or _HORNED.search(text)
        or _is_vietnamese(text)
    ):
        return OTHER_SCRIPT
    if _share(lines, lambda line: line.height < _TINY_LINE) > 0.5:
        return "The print is too small to read safely; scan at a higher resolution."
    if _share(lines, lambda line: line.contrast < _FAINT_INK) > 0.5:
        return "The print is too faint to read safely."
    if _share(lines, lambda line: line.is_passed_over or not line.is_sure) > most_unsure:
        return "Much of the text is blurred, damaged or otherwise hard to read."
    quads = [line.quad for line in lines]
    lengths, heights = zip(*map(sides, quads), strict=True)
    height = statistics.median(map(min, lengths, heights))
    if missed_print(grey, quads, height) > max(_MUCH * sum(lengths), 4 * height):
        return "Some lines of print gave no text."
    return None


def _share(lines: Sequence[Sighting], test: Callable[[Sighting], bool]) -> float:
    whole = sum(line.letters for line in lines)
    return sum(line.letters for line in lines if test(line)) / whole if whole else 0.0


def _is_well_read_wording(line: Sighting) -> bool:
    is_whole = line.is_sure and line.unread < line.letters / 20
    return is_whole and len(_LETTER.findall(line.text)) > 3


def _is_vietnamese(text: str) -> bool:
    words = len(text.split())
    # Croatian has đ too, so it counts only beside a horned letter.
    signs = _NO_VOWEL.findall(text) + (_VIETNAMESE.findall(text) if _HORNED.search(text) else [])
    return bool(_VIETNAMESE.search(text)) and len(set(signs)) >= 3 and len(signs) > words / 12
