"""The questions that the linker is asked, in training and in prediction.

A row's lead asks, of each column, which mark is its cell; several leads may take the same. A
piece of text asks which mark, if any, it goes on with.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from docgraph.fields.places import Places

# The marks that are offered on either side of the source.
_REACH = 6
CHOICES = 2 * _REACH
PAIR_WIDTH = 24
NO_CHOICE = -1e4


class Starts(NamedTuple):
    """Tokens in reading order, each with its chance of starting a cell or of leading a row."""

    tokens: np.ndarray
    chances: np.ndarray

    def before(self, tokens: np.ndarray, inclusive: bool = False) -> np.ndarray:
        """About how many stand before each of these."""
        return np.append(0, self.chances.cumsum())[self.tokens.searchsorted(tokens + inclusive)]

    def between(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        first, last = np.minimum(these, those), np.maximum(these, those)
        return np.maximum(self.before(last) - self.before(first, inclusive=True), 0)

    def on_line(self, places: Places, tokens: np.ndarray) -> np.ndarray:
        sums, lines = np.append(0, self.chances.cumsum()), places.line[self.tokens]
        first, stop = (lines.searchsorted(places.line[tokens] + step) for step in (0, 1))
        return sums[stop] - sums[first]


class Questions(NamedTuple):
    """A row a question, and where there is a second axis, a column a choice."""

    kinds: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    pairs: np.ndarray
    # What is added to the linker's scores, of which the last is for no link.
    priors: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def link_kind(column: int, goes_on: bool) -> int:
    """`column` counts the columns of all groups, without those of the fields."""
    return 2 * column + goes_on


def ask(places: Places, kind: int, sources: np.ndarray, cells: Starts, leads: Starts) -> Questions:
    if not len(cells.tokens):
        cells = Starts(np.zeros(1, int), np.zeros(1))
    goes_on, source = kind % 2, sources[:, None]
    nearest = cells.tokens.searchsorted(source + goes_on)
    numbers = nearest + np.arange(CHOICES) - (0 if goes_on else _REACH)
    offered = numbers.clip(0, len(cells.tokens) - 1)
    target, chances = cells.tokens[offered], cells.chances[offered]
    usable = (numbers == offered) & (chances > 0)
    priors = np.where(usable, np.log(chances + 1e-9), NO_CHOICE)
    pairs = np.broadcast_arrays(
        *_geometry(places, source, target), *_order(places, source, target, cells, leads)
    )
    return Questions(
        np.full(len(sources), kind),
        sources,
        target,
        np.stack(pairs, -1).astype(np.float32),
        np.column_stack([priors, np.zeros(len(sources))]).astype(np.float32),
    )


def _geometry(places: Places, source: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
    lines, left = (each[target] - each[source] for each in (places.line, places.left))
    same_page = places.page[target] == places.page[source]
    down = same_page * (places.top[target] - places.top[source]) / places.height[source]
    return [
        target == source,
        target < source,
        lines == 0,
        lines == -1,
        lines == 1,
        np.tanh(lines / 3),
        np.tanh(abs(lines) / 10),
        same_page,
        np.tanh(down),
        np.tanh(abs(down) / 1.5),
        np.tanh(down / 4),
        np.tanh(left * 3),
        np.exp(-abs(left) * 60),
    ]


def _order(
    places: Places, source: np.ndarray, target: np.ndarray, cells: Starts, leads: Starts
) -> list[np.ndarray]:
    """What lies between the two, and whether they have the same rank among their kinds."""
    cells_between, leads_between = cells.between(source, target), leads.between(source, target)
    rank = cells.before(target) - leads.before(source)
    from_end = rank - cells.chances.sum() + leads.chances.sum()
    apart = places.line[target] != places.line[source]
    return [
        np.tanh(cells_between),
        np.tanh(cells_between / 3),
        np.tanh(leads_between),
        np.tanh(leads_between / 4),
        np.tanh(rank),
        np.exp(-abs(rank)),
        np.exp(-abs(from_end)),
        np.tanh(leads.on_line(places, target)) * apart,
        np.tanh(cells.on_line(places, source)) * apart,
        np.tanh(leads.on_line(places, source)),
        np.tanh(leads_between * (target > source)),
    ]
