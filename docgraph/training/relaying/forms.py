"""Laying a document's captions and values out by chance."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random

from docgraph.fields.tokens import Tokens
from docgraph.training.relaying.pairs import Form, Pair
from docgraph.training.relaying.sheet import Typed, typeset
from docgraph.training.relaying.wording import Wording
from docgraph.training.targets import Targets

_MOST_DECOYS = 16


def relaid_form(form: Form, wording: Wording, chance: Random) -> tuple[Tokens, Targets]:
    """A short document with the form's values and some of its decoys, and where the values are."""
    decoys = [pair for pair in form.pairs if not pair.marks]
    decoys = chance.sample(decoys, min(chance.randint(4, _MOST_DECOYS), len(decoys)))
    pairs = wording.reworded(_each_field_once(form, chance) + decoys, chance)
    chance.shuffle(pairs)
    page = _Page(form, chance)
    cuts = sorted(chance.choices(range(len(pairs) + 1), k=chance.randint(0, 2)))
    for start, stop in pairwise([0, *cuts, len(pairs)]):
        page.add_band(pairs[start:stop])
    tokens, places = typeset(page.cells, chance.uniform(1.2, 3), chance.uniform(1.05, 1.9))
    occurrences = tuple(
        (field, page.values[field].index(value), *places[number][0])
        for number, owners in enumerate(page.owners)
        for field, value in owners
    )
    # A value within another is printed, but not placed.
    nested = {mark.field for pair in pairs for mark in pair.marks} - page.values.keys()
    known = tuple(each and field not in nested for field, each in enumerate(form.known))
    return tokens, Targets(known, occurrences, {})


def _each_field_once(form: Form, chance: Random) -> list[Pair]:
    chosen, fields = [], set[int]()
    for pair in chance.sample(form.pairs, len(form.pairs)):
        if not fields.issuperset(own := [mark.field for mark in pair.marks]):
            chosen.append(pair)
            fields.update(own)
    return chosen


class _Page:
    def __init__(self, form: Form, chance: Random) -> None:
        self.form, self.chance, self.line = form, chance, 0
        self.cells: list[Typed] = []
        # For each marked cell, its fields with their values; and by field, the values so far.
        self.owners: list[list[tuple[int, str]]] = []
        self.values: dict[int, list[str]] = {}
        self.colon, self.upper = chance.choice(["", ":"]), chance.random() < 0.2

    def add_band(self, pairs: Sequence[Pair]) -> None:
        """Blocks side by side, and perhaps some lines of a table below them."""
        chance, left, lowest = self.chance, 0.0, self.line
        count = chance.randint(1, 3)
        blocks = [pairs[number::count] for number in range(count)]
        if self.form.blocks and chance.random() < 0.6:
            blocks.insert(chance.choice([0, 0, count]), ())
        for block in blocks:
            first, top = len(self.cells), self.line + chance.choice([0, 0, 0, 1, 2])
            chance.choice([self._beside, self._beside, self._above])(block, top, left)
            if not block and self.form.blocks:
                self._loose(top, left)
            for cell in self.cells[first:]:
                left, lowest = max(left, cell.column + len(cell.text)), max(lowest, cell.line + 1)
            left += chance.uniform(3, 12)
        self.line = lowest + chance.randint(0, 2)
        if self.form.table and chance.random() < 0.4:
            self._table(max(left, 90))

    def _beside(self, pairs: Sequence[Pair], top: int, left: float) -> None:
        widest = max((len(pair.caption) + 1 for pair in pairs), default=0)
        style, gap = self.chance.choice("llri"), self.chance.choice([1, 2, 4, 8])
        for line, pair in enumerate(pairs, top):
            caption = self._caption(pair, ":" if style == "i" else self.colon)
            start = left + (widest - len(caption)) * (style == "r")
            self.cells.append(Typed(line, start, caption))
            self._value(
                pair, line, start + len(caption) + 1 if style == "i" else left + widest + gap
            )

    def _above(self, pairs: Sequence[Pair], top: int, left: float) -> None:
        across, centred = self.chance.randint(1, 4), self.chance.random() < 0.3
        for first in range(0, len(pairs), across):
            start, line = left, top + 2 * first // across
            for pair in pairs[first : first + across]:
                caption = self._caption(pair, self.colon)
                width = max(len(caption), len(pair.text))
                self.cells.append(
                    Typed(line, start + centred * (width - len(caption)) / 2, caption)
                )
                self._value(pair, line + 1, start + centred * (width - len(pair.text)) / 2)
                start += width + self.chance.uniform(3.5, 9)

    def _loose(self, top: int, left: float) -> None:
        texts = self.chance.choice(self.form.blocks)
        first = self.chance.randrange(max(len(texts) - 3, 1))
        self.cells += (Typed(at, left, text) for at, text in enumerate(texts[first:][:5], top))

    def _table(self, width: float) -> None:
        first = self.chance.randrange(len(self.form.table))
        for line in self.form.table[first : first + self.chance.randint(1, 2)]:
            end = -3.0
            for left, text in line:
                self.cells.append(Typed(self.line, start := max(left * width, end + 3), text[:40]))
                end = start + len(text[:40])
            self.line += 1

    def _caption(self, pair: Pair, colon: str) -> str:
        return (pair.caption.upper() if self.upper else pair.caption) + colon

    def _value(self, pair: Pair, line: int, left: float) -> None:
        # An empty box of the form, whose caption must not take the next one's value.
        if not pair.marks and self.chance.random() < 0.08:
            return
        for start, stop, fields in _stretches(pair):
            text = pair.text[start:stop]
            self.cells.append(
                Typed(
                    line,
                    round(left + 0.4) + stop - len(text.lstrip()),
                    text,
                    len(self.owners) if fields else None,
                )
            )
            if fields:
                self.owners.append([(field, text) for field in fields])
            for field in fields:
                self.values.setdefault(field, []).append(text)


def _stretches(pair: Pair) -> Iterator[tuple[int, int, list[int]]]:
    """The text in pieces, each with the fields whose value it is."""
    end = 0
    for start, stop in dict.fromkeys(mark[1:] for mark in pair.marks):
        if start >= end:
            yield end, start, []
            yield start, stop, [mark.field for mark in pair.marks if mark[1:] == (start, stop)]
            end = stop
    yield end, len(pair.text), []
