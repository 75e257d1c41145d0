"""The mistakes that OCR makes in words."""

import random
import re
import unicodedata

import regex

from docgraph.samples.varied.marks import CLOSE, MARKER, bare

_TAKEN_FOR = {
    "0": "OoQ8C6", "1": "lI7i", "2": "Z7", "3": "8", "5": "S6", "6": "8G5", "7": "1?", "8": "B63",
    "9": "g0", "A": "4R", "B": "8E", "C": "G(", "D": "O0", "E": "F", "G": "C6", "H": "MN",
    "I": "1l", "L": "I", "M": "HN", "N": "MH", "O": "0QD", "P": "F", "Q": "O0", "R": "A", "S": "5$",
    "T": "I7", "U": "VL", "V": "UY", "W": "HNU", "Z": "2", "a": "oe", "b": "h6", "c": "e",
    "e": "co", "f": "t", "g": "q9", "h": "nb", "i": "l1í", "l": "1Ii", "m": "n", "n": "mr",
    "o": "a0c", "r": "n", "s": "5", "t": "lf", "u": "nv", "v": "uy", "w": "uv", "x": "×", "y": "v",
    "ß": "B", ",": ".. ", ".": ",,: ", ":": ".; ", "%": "8名X", "€": "Ee6C", "$": "S5",
    "£": "fE", "/": "71", "-": "_. ", "*": "火米本x", "#": "井＃H", "@": "0a", "&": "8", "(": "C",
}  # fmt: skip
# What one printer's type makes OCR get wrong all through a document.
_HABITS = ("VU", "mn", "MH", "oa", "l1", "il", "O0", "wu", "WH", "%8", "*火", "#井", "I1")
_DEBRIS = "一二三川金井米心言口日■·-_.:'=*)]|1lIiJARoxY7"
_ACCENT = re.compile("[\u0300-\u036f]")
_INNER_MARK = re.compile(rf"(?<=\d)[.,](?=\d\d{CLOSE}?$)")
# The end of a value that would lie inside a token.
_RUN_TOGETHER = regex.compile(
    rf"[\p{{L}}--\p{{Han}}][{MARKER}]+[\p{{L}}--\p{{Han}}]|\d[{MARKER}]+\d", regex.VERSION1
)


class Misreader:
    """How well one scan is read."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        # The share of the words that get a wrong character.
        self.slips = rng.choice([0.003, 0.01, 0.01, 0.03, 0.03, 0.06, 0.12])
        self._habits = rng.sample(_HABITS, rng.choice([0, 0, 0, 1, 1, 2]))
        self._lost_accents = rng.choice([0.05, 0.05, 0.4, 0.9])
        self._lost_after_colon = rng.choice([0.05, 0.4, 0.8])
        self._split_amounts = rng.choice([0, 0, 0.01, 0.15])

    def word(self, text: str) -> str:
        """The word as read. It may gain a space, but keeps its marks at the ends of tokens."""
        rng, read = self._rng, text
        for habit in self._habits:
            if habit[0] in read and rng.random() < 0.5:
                read = read.replace(habit[0], habit[1])
        if not read.isascii() and rng.random() < self._lost_accents:
            read = _ACCENT.sub("", unicodedata.normalize("NFD", read))
        if rng.random() < self._split_amounts:
            read = _INNER_MARK.sub(r"\g<0> ", read)
        if rng.random() < self.slips:
            read = self._slip(read)
        return text if read is text or _RUN_TOGETHER.search(read) else read

    def joins(self, before: str, after: str) -> bool:
        """Whether the space between two words is lost."""
        share = self._lost_after_colon if before[-1] in ":.#" else 0.01 + self.slips / 3
        return self._rng.random() < share and not _RUN_TOGETHER.search(before[-2:] + after[:2])

    def _slip(self, text: str) -> str:
        rng = self._rng
        at = rng.randrange(len(text))
        sign = text[at]
        if not bare(sign) or sign == " ":
            return text
        neighbours = text[max(at - 1, 0) : at] + text[at + 1 : at + 2]
        inside = len(bare(neighbours).strip()) == 2
        options = list(_TAKEN_FOR.get(sign, sign)) if rng.random() < 0.7 else ["", f"{sign} "]
        seen = rng.choice(options)
        if seen.isalnum() or inside or (seen and " " not in seen):
            return text[:at] + seen + text[at + 1 :]
        # The edge of the paper takes a first or a last letter.
        return text[:at] + text[at + 1 :] if len(bare(text)) > 4 and bare(neighbours) else text


def debris(rng: random.Random) -> str:
    """What OCR makes of a logo, a fold or a bar code."""
    return "".join(rng.choices(_DEBRIS, k=rng.choice([1, 1, 1, 2, 2, 3, 6])))


def garbled(text: str, rng: random.Random) -> str:
    """A name in a logo's letters."""
    kept = [sign for sign in text if rng.random() < 0.85]
    return "".join(rng.choice(_TAKEN_FOR.get(s, s)) if rng.random() < 0.2 else s for s in kept)
