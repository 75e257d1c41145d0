"""Finding a cell's text where it wraps in its column, with other cells between its lines."""

from functools import lru_cache

import numpy as np

from docgraph.fields.alignment.labels import LEAST_LIKENESS, SHORTEST_NEAR
from docgraph.fields.alignment.search import TextIndex
from docgraph.fields.places import places_of
from docgraph.fields.text import skeleton
from docgraph.fields.tokens import Span, Tokens

# The pieces of one cell, in the order in which they are read.
Place = tuple[Span, ...]

# How many lines down a text may go on: other cells may be centred between its lines.
_REACH = 3


class Stacks:
    """The document's text, read down each stack of segments that stand one under another."""

    def __init__(self, tokens: Tokens) -> None:
        firsts = np.flatnonzero(np.diff(tokens.segments, prepend=-1))
        stops = np.append(firsts[1:], len(tokens))[: len(firsts)]
        below = _segments_below(tokens, firsts, stops - 1)
        self._order: list[int] = []
        self._stacks: list[int] = []
        for top in sorted({*range(len(firsts))} - {*below.values()}):
            segment: int | None = top
            while segment is not None:
                self._order += range(firsts[segment], stops[segment])
                segment = below.get(segment)
            self._stacks += [top] * (len(self._order) - len(self._stacks))
        self._index = TextIndex([tokens.words[token] for token in self._order], skeleton)

    def exact(self, value: str) -> list[Place]:
        return self._wrapped(list(self._index.exact(skeleton(value))))

    def near(self, value: str) -> list[Place]:
        if len(bare := skeleton(value)) < SHORTEST_NEAR:
            return []
        return self._wrapped([span for span, _, _ in self._index.near(bare, LEAST_LIKENESS)])

    def _wrapped(self, spans: list[Span]) -> list[Place]:
        places = []
        for start, stop in spans:
            if self._stacks[start] == self._stacks[stop - 1]:
                own = np.array(self._order[start:stop])
                runs = np.split(own, np.flatnonzero(np.diff(own) != 1) + 1)
                places.append(tuple(Span(int(run[0]), int(run[-1]) + 1) for run in runs))
        return [place for place in places if len(place) > 1]


stacks_of = lru_cache(maxsize=1)(Stacks)


def _segments_below(tokens: Tokens, firsts: np.ndarray, lasts: np.ndarray) -> dict[int, int]:
    """For a segment, the nearest that starts where it does or, failing that, overlaps it most."""
    places = places_of(tokens)
    lines, left, right = places.line[firsts], places.left[firsts], places.right[lasts]
    ends = np.searchsorted(lines, lines + _REACH, "right")
    pairs = []
    for upper, end in enumerate(ends.tolist()):
        for lower in range(upper + 1, end):
            overlap = min(right[upper], right[lower]) - max(left[upper], left[lower])
            if overlap > 0:
                lines_down = lines[lower] - lines[upper]
                shifted = abs(left[upper] - left[lower]) > 0.02
                pairs.append((lines_down + 1.5 * shifted, -overlap, upper, lower))
    below: dict[int, int] = {}
    taken = set()
    for *_, upper, lower in sorted(pairs):
        if upper not in below and lower not in taken:
            below[upper] = lower
            taken.add(lower)
    return below
