"""Receipts or bills that lie side by side on one scan."""

import bisect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from docgraph.reading.order.placed import (
    AMOUNT,
    TOTAL,
    WORDY,
    Line,
    Placed,
    around,
    into_columns,
    into_lines,
)

_LEAST_PRICES = 2
# A title or a scanner's footer may run across them all.
_MOST_CROSSING = 2


@dataclass
class _Strip:
    """Neighbouring columns, and the numbers of their lines that name a thing and then its price."""

    left: float
    right: float
    lines: set[int] = field(default_factory=set)
    named: set[int] = field(default_factory=set)
    priced: set[int] = field(default_factory=set)
    unnamed: set[int] = field(default_factory=set)
    totals: set[int] = field(default_factory=set)

    def add(self, number: int, item: Placed) -> None:
        self.right = max(self.right, item.box.right)
        self.lines.add(number)
        if _is_name(item):
            self.named.add(number)
        if AMOUNT.search(item.text):
            (self.priced if number in self.named else self.unnamed).add(number)
        if TOTAL.search(item.text):
            self.totals.add(number)

    def stands_apart_from(self, other: "_Strip") -> bool:
        """The halves of one table have their rows in common, and one total between them."""
        if any(len(strip.unnamed) > 3 * len(strip.priced) for strip in (self, other)):
            return False
        if min(self.priced) > max(other.priced) or min(other.priced) > max(self.priced):
            return False
        if self.totals & self.priced and other.totals & other.priced:
            return True
        unshared = min(len(self.priced - other.lines), len(other.priced - self.lines))
        return unshared >= max(_LEAST_PRICES, min(len(self.priced), len(other.priced)) / 3)


def receipts_in_turn(lines: list[Line]) -> Iterator[Line]:
    gutters = _gutters(lines)

    def is_crossing(line: Line) -> bool:
        return any(
            bisect.bisect(gutters, item.box.left) != bisect.bisect(gutters, item.box.right)
            for item in line
        )

    if not gutters or sum(map(is_crossing, lines)) > _MOST_CROSSING:
        yield from lines
        return
    for crossing, band in itertools.groupby(lines, is_crossing):
        if crossing:
            yield from band
            continue
        receipts: list[list[Placed]] = [[] for _ in range(len(gutters) + 1)]
        for item in itertools.chain(*band):
            receipts[bisect.bisect(gutters, item.box.left)].append(item)
        for receipt in receipts:
            yield from into_lines(receipt)


def _gutters(lines: list[Line]) -> list[float]:
    priced = [n for n, line in enumerate(lines) if any(AMOUNT.search(i.text) for i in line)]
    if len(priced) < _LEAST_PRICES:
        return []
    numbers = {id(item): n for n in range(priced[0], priced[-1] + 1) for item in lines[n]}
    strips: list[_Strip] = []
    for column in into_columns(itertools.chain(*lines[priced[0] : priced[-1] + 1])):
        opens = 2 * sum(map(_is_name, column)) >= len(column) >= _LEAST_PRICES
        if not strips or (opens and len(strips[-1].priced) >= _LEAST_PRICES):
            strips.append(_Strip(*around(column)[::2]))
        for item in column:
            strips[-1].add(numbers[id(item)], item)
    return [
        (before.right + strip.left) / 2
        for before, strip in itertools.pairwise(strips)
        if len(strip.priced) >= _LEAST_PRICES and strip.stands_apart_from(before)
    ]


def _is_name(item: Placed) -> bool:
    """Whether it has words before any amount, and more of them than a currency's code."""
    before, *rest = AMOUNT.split(item.text, 1)
    is_code = bool(rest) and len(before.strip()) == 3 and before.isupper()
    return WORDY.search(before) is not None and not is_code
