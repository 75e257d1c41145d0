"""From the recogniser's scores to text: what each sign may be, a vote, and the likeliest line."""

import functools
import itertools
import math
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from docgraph.formats.segments import WORD
from docgraph.reading.ocr.rapid_networks import Scores, alphabet

# A sign whose logit is this far below the best is ruled out.
_FAR_BEHIND = 7.0
_LEAST_CHANCE, _TRACE = 0.002, 0.05
_ACCENT_ODDS = 0.1
# How much likelier a line is for each match. They settle only what the recogniser is unsure of.
_HABITS = [
    (regex.compile(pattern), odds)
    for pattern, odds in [
        # In coarse print it takes commas for full stops far more often than the reverse.
        (r",(?!\d\d\b)", 3),
        (r"(?<=\d|\p{L}{5}),(?= |$|\p{L})", 5),
        # I and l, O and 0, and S and 5 are told apart by their neighbours.
        (r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}", 0.1),
        (r"[A-Za-z]{2}\d(?![.,]?\d)|(?<!\d)\d[A-Za-z]{2}|[OlI][.,]\d\d|\d[Oo]\d", 0.1),
        (r"\p{Ll}[1I]\p{Ll}|\p{Lu}{2}l\p{Lu}", 0.2),
        # These are seldom printed, and often read in specks or in place of a commoner sign.
        (r"[`~^;{}|×]|[.,][.,']", 0.2),
    ]
]
_NEIGHBOURS, _SETTLED = 6, 0.98
# It drops the space between a date and its time, which makes 2018 12:30 the year 201812.
_DATE_THEN_TIME = regex.compile(r"\d[/.-]\w{1,3}[/.-](?:(?:19|20)\d\d|\d\d)(?=\d\d?:\d\d)")
_CJK_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


class Line(NamedTuple):
    text: str
    # For each character: its probability, and its middle as a fraction of the line's length.
    sureness: list[float]
    places: list[float]
    disputes: tuple["Dispute", ...] = ()

    @property
    def confidence(self) -> float:
        return sum(self.sureness) / max(len(self.sureness), 1)

    def others(self, start: int, end: int) -> tuple[str, ...]:
        """The other words that looks read in place of this one, the likeliest first."""
        inside = [each for each in self.disputes if start <= each.start and each.end <= end]
        odds: dict[str, float] = {}
        for turn in range(max((len(each.mark.readings) for each in inside), default=0)):
            word, chance, done = "", 1.0, start
            for each in inside:
                sign = each.mark.reading(turn)
                word += self.text[done : each.start] + sign
                chance *= each.mark.chances.get(sign, 0.0)
                done = each.end
            word = (word + self.text[done:end]).strip()
            if word != self.text[start:end] and WORD.fullmatch(word):
                odds[word] = max(chance, odds.get(word, 0.0))
        return tuple(sorted(odds, key=odds.__getitem__, reverse=True))


class Mark(NamedTuple):
    """A place on a line, with the chance of each sign there. The empty sign is none at all."""

    place: float
    chances: dict[str, float]
    # How many votes stand behind the chances.
    weight: float = 1.0
    # The sign that each look gave, in turn, where there was more than one.
    readings: tuple[str, ...] = ()

    @property
    def sign(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    def sureness(self, sign: str) -> float:
        """The chance of a sign, in whatever case or width."""
        return sum(chance for other, chance in self.chances.items() if _kin(other) == _kin(sign))

    def reading(self, turn: int) -> str:
        """What a look gave here. One that passed it by leaves what the last one gave."""
        return self.readings[min(turn, len(self.readings) - 1)] if self.readings else self.sign


class Dispute(NamedTuple):
    """A mark that a look read otherwise, and where its sign, if any, is in the line's text."""

    start: int
    end: int
    mark: Mark


def marks_from(scores: Scores, places: np.ndarray, accents: bool, weight: float) -> list[Mark]:
    """A mark for each sign that was read, and for each that nearly was.

    Without `accents`, a letter gets one only on good evidence, and not from a speck of dirt.
    """
    signs, chances = _contenders(scores)
    if not accents:
        chances[:, ["\u00c0" <= sign <= "\u024f" and sign.isalpha() for sign in signs]] *= (
            _ACCENT_ODDS
        )
    chances /= chances.sum(axis=1, keepdims=True)
    best = chances.argmax(axis=1).tolist()
    marks, table = [], chances.tolist()
    for sign, run in itertools.groupby(range(len(best)), best.__getitem__):
        steps = list(run)
        start, end = steps[0], steps[-1] + 1
        rows = table[start:end]
        if not signs[sign]:
            # A sign spills into the steps beside it, which is no trace of another.
            for edge, beside in ((0, start - 1), (-1, end)):
                if 0 <= beside < len(best):
                    rows[edge][sign] += rows[edge][best[beside]]
                    rows[edge][best[beside]] = 0
        column = [row[sign] for row in rows]
        peak = column.index(max(column) if signs[sign] else min(column))
        row = rows[peak]
        if signs[sign] or row[sign] < 1 - _TRACE:
            likely = {
                name: chance
                for name, chance in zip(signs, row, strict=True)
                if chance > _LEAST_CHANCE
            }
            marks.append(Mark(float(places[start + peak]), likely, weight))
    return marks


def paired(first: list[Mark], second: list[Mark]) -> Iterator[tuple[Mark | None, Mark | None]]:
    """Two readings of the same print, mark against mark."""

    def spelling(marks: list[Mark]) -> list[str]:
        return [_kin(max(mark.chances, key=lambda s: bool(s) * mark.chances[s])) for mark in marks]

    for edit in Levenshtein.opcodes(spelling(first), spelling(second)):
        yield from itertools.zip_longest(
            first[edit.src_start : edit.src_end], second[edit.dest_start : edit.dest_end]
        )


def voted(old: Mark, new: Mark, turn: int) -> Mark:
    """A mark after one more look. The glance was turn 0."""
    weight = old.weight + new.weight
    chances: dict[str, float] = {}
    for mark in (old, new):
        for sign, chance in mark.chances.items():
            chances[sign] = chances.get(sign, 0) + chance * mark.weight / weight
    return Mark(old.place, chances, weight, (*map(old.reading, range(turn)), new.sign))


def _has_cjk(marks: list[Mark]) -> bool:
    return bool(_CJK_LETTER.search("".join(mark.sign for mark in marks)))


def likeliest(marks: list[Mark]) -> Line:
    # Full-width punctuation is a misreading where the line has no Chinese or Japanese.
    if not _has_cjk(marks):
        marks = [_narrowed(mark) for mark in marks]
    signs = [mark.sign for mark in marks]
    sureness: list[float] = []
    text, places, disputes = "", [], []
    for index, mark in enumerate(marks):
        if mark.chances[signs[index]] < _SETTLED:
            after = "".join(signs[index + 1 : index + _NEIGHBOURS])
            mark = _in_context(mark, text[-_NEIGHBOURS:], after)
        sign = mark.sign
        sure = min(mark.sureness(sign), 1.0)
        if not sign.strip() and text.strip():
            # A sign that may be missing casts doubt on the word before it.
            last = len(text.rstrip()) - 1
            sureness[last] = min(sureness[last], sure)
        if mark.readings.count(sign) < len(mark.readings):
            disputes.append(Dispute(len(text), len(text) + len(sign), mark))
        text += sign
        sureness += [sure] * len(sign)
        places += [mark.place] * len(sign)
    for match in reversed(list(_DATE_THEN_TIME.finditer(text))):
        sureness.insert(match.end(), 1.0)
        places.insert(match.end(), places[match.end()])
        disputes = [
            Dispute(start + 1, end + 1, mark) if start >= match.end() else Dispute(start, end, mark)
            for start, end, mark in disputes
        ]
    return Line(_DATE_THEN_TIME.sub(r"\g<0> ", text), sureness, sorted(places), tuple(disputes))


def _contenders(scores: Scores) -> tuple[list[str], np.ndarray]:
    """The few signs that have a chance anywhere on the line, and their odds at each step."""
    common, may_be_rare, rare = scores
    best = common.max(axis=1, keepdims=True)
    best_rare = rare.max(axis=1, keepdims=True)
    best[may_be_rare] = np.maximum(best[may_be_rare], best_rare)
    commons = np.flatnonzero((common > best - _FAR_BEHIND).any(axis=0))
    least = best[may_be_rare] - _FAR_BEHIND
    near = (best_rare > least).ravel()
    rares = np.flatnonzero((rare[near] > least[near]).any(axis=0))
    logits = np.full((len(common), len(commons) + len(rares)), -np.inf, np.float32)
    logits[:, : len(commons)] = common[:, commons]
    logits[may_be_rare, len(commons) :] = rare[:, rares]
    signs = [alphabet()[index] for index in (*commons, *(rares + common.shape[1]))]
    return signs, np.exp(logits - best)


def _in_context(mark: Mark, before: str, after: str) -> Mark:
    odds = {
        sign: chance
        * math.prod(odds ** len(habit.findall(before + sign + after)) for habit, odds in _HABITS)
        for sign, chance in mark.chances.items()
    }
    scale = sum(mark.chances.values()) / sum(odds.values())
    return mark._replace(chances={sign: share * scale for sign, share in odds.items()})


def _narrowed(mark: Mark) -> Mark:
    if "".join(mark.chances).isascii():
        return mark
    chances: dict[str, float] = {}
    for sign, chance in mark.chances.items():
        narrow = sign.translate(_NARROW)
        chances[narrow] = chances.get(narrow, 0) + chance
    readings = tuple(sign.translate(_NARROW) for sign in mark.readings)
    return mark._replace(chances=chances, readings=readings)


@functools.cache
def _kin(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).casefold().strip()
