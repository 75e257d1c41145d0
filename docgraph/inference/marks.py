"""From a network's scores to the tokens that may start a cell, or lead a row.

Unlike a field's, a cell's tags are scored token by token, since a table may have any number of
rows. Each group has a column of tags for each cell, and then one that marks each row's lead.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from docgraph.inference.spans import BEGIN, INSIDE, OUTSIDE, SINGLE, TAGS, Window

# A token that is less likely to start a cell is not considered.
LEAST_CHANCE = 0.004
# The most tokens in one piece of a cell, and how many of its likeliest ends are kept.
LONGEST, ENDS = 2048, 6
# Only so many marks have their ends sought at once, which bounds the memory.
_AT_A_TIME = 256


class Scored(NamedTuple):
    """What the network gives for one window of a document."""

    # As (column, token, tag): the fields' columns, then those of each group.
    emissions: np.ndarray
    # A row a token, for the linker. None without groups.
    states: np.ndarray | None
    window: Window


class Marks(NamedTuple):
    """One column's marks in reading order, a row each."""

    tokens: np.ndarray
    chances: np.ndarray
    states: np.ndarray
    # The likeliest stops of the piece that starts there, and their chances.
    stops: np.ndarray
    stop_chances: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def tag_chances(emissions: np.ndarray) -> np.ndarray:
    odds = np.exp(emissions.clip(max=60))
    return odds / (odds @ np.ones((odds.shape[-1], 1), odds.dtype))


def start_chances(chances: np.ndarray) -> np.ndarray:
    return chances[..., BEGIN] + chances[..., SINGLE]


def find_marks(scored: Scored, columns: Sequence[int]) -> list[Marks]:
    assert scored.states is not None
    offset, found = scored.window.seen.start, []
    first, stop = (place - offset for place in scored.window.owned)
    for column in columns:
        chances = tag_chances(scored.emissions[column])
        starts = start_chances(chances)
        own = first + np.flatnonzero(starts[first:stop] > LEAST_CHANCE)
        parts = np.array_split(own, len(own) // _AT_A_TIME + 1)
        stops, shares = map(np.concatenate, zip(*(_ends(chances, at) for at in parts), strict=True))
        found.append(Marks(own + offset, starts[own], scored.states[own], stops + offset, shares))
    return found


def _ends(chances: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chance of each end, over all ways to tag what follows it."""
    # No piece runs over a token that is almost surely outside, so few need be looked at.
    closed = np.flatnonzero(np.append(chances[:, INSIDE] < 1e-3, True))
    reach = (closed[closed.searchsorted(starts + 1)] - starts).max(initial=0) + 2
    window = starts[:, None] + np.arange(min(max(reach, ENDS), LONGEST))
    exists = window < len(chances)
    tags = np.where(exists[..., None], chances[window * exists], np.eye(len(TAGS))[OUTSIDE])
    outside, begin, goes_on, ends, single = tags.transpose(2, 1, 0).copy()
    # From the last token back: the chance of what follows, between pieces and within one.
    between, within = np.ones((len(ends) + 1, len(starts))), np.ones(len(starts))
    for at in range(len(ends) - 1, 0, -1):
        between[at] = (outside[at] + single[at]) * between[at + 1] + begin[at] * within
        within = goes_on[at] * within + ends[at] * between[at + 1]
    goes_on[0], ends[0] = begin[0], single[0]
    reached = goes_on.cumprod(0)
    ends[1:] *= reached[:-1]
    ends = (ends * between[1:]).T.clip(min=1e-300) * exists
    best = np.argsort(-ends, kind="stable")[:, :ENDS]
    # A piece that runs past the longest has no likely end, and so asks for review.
    shares = np.take_along_axis(ends / (ends.sum(1) + reached[-1])[:, None], best, 1)
    return np.minimum(starts[:, None] + best + 1, len(chances)), shares
