"""The graph of a table: a node for each word, with edges along its column and to its headings."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from docgraph.features.spelling import GROUPED_NUMBER, size_of
from docgraph.features.sums import ROLES, arithmetic_roles
from docgraph.fields.places import places_of
from docgraph.fields.tokens import Tokens, once_a_document

NEIGHBOURS = "before", "after", "above", "below", "nearest heading", "fittest heading"
WORD_GEOMETRY_WIDTH = 53 + ROLES
# Columns are told apart on a grid of so many steps across the page.
_STEPS = 160
# In steps, how far beside its heading a value may stand.
_BESIDE = 5
# The headings above a line that are tried for the one that fits it best.
_HEADINGS_TRIED = 8
_LINES_AROUND = 20
# A line with more numbers is no quantity, price and amount, and has too many pairs.
_MOST_NUMBERS = 16

# Its word, its size, and whether it has a separator, as sums of money do.
Number = tuple[int, float, bool]
# Its word, and its size in cents.
Sum = tuple[int, int]


class Words(NamedTuple):
    """A row a word. Word 0 is none, which stands where a word lacks a neighbour."""

    line: np.ndarray
    left: np.ndarray
    right: np.ndarray


@once_a_document
def column_arrays(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each token's word, and each word's geometry and neighbours."""
    places = places_of(tokens)
    token_words, firsts = places.starts_word.cumsum(), np.flatnonzero(places.starts_word)
    lasts = np.append(firsts[1:], len(tokens))[: len(firsts)] - 1
    words = Words(
        np.append(0, places.line[firsts] + 1),
        np.append(0, places.left[firsts]),
        np.append(0, places.right[lasts]),
    )
    digits = np.bincount(token_words, list(map(str.isdigit, tokens.words)), len(words.line)) > 0
    letters = np.bincount(token_words, list(map(str.isalpha, tokens.words)), len(words.line)) > 0
    sizes = np.bincount(words.line)
    numeric = np.bincount(words.line, digits) / np.maximum(sizes, 1)
    is_heading = (np.bincount(words.line, letters & ~digits) >= 3) & (numeric < 0.13)
    own, same_line = np.arange(len(words.line)), np.diff(words.line) == 0
    before = (own - 1) * np.append(False, same_line)
    after = (own + 1) * np.append(same_line, False)
    numbers = _numbers_by_line(tokens, token_words, words.line)
    sums = [(word, round(100 * size)) for line in numbers for word, size, is_sum in line if is_sum]
    upright = _upright_neighbours(words, is_heading)
    geometry = [
        words.left,
        words.right,
        np.where(before, np.tanh((words.left - words.right[before]) * 25), 1),
        np.where(after, np.tanh((words.left[after] - words.right) * 25), 1),
        before == 0,
        after == 0,
        is_heading[words.line],
        numeric[words.line],
        np.tanh(sizes / 12)[words.line],
        *(each for other in upright for each in _relation(words, other)),
        *_cell_edges(tokens, words, upright[-1], before, after),
        *_number_roles(numbers, len(own)).T,
        *_sum_roles(sums, words).T,
        *_roles_in_document(sums, len(own), tokens.text).T,
    ]
    neighbours = np.column_stack([before, after, *upright])
    return token_words, np.column_stack(geometry).astype(np.float32), neighbours


def heading_of(tokens: Tokens, token: int) -> int | None:
    """The first token of the word that heads this one's column."""
    token_words, _, neighbours = column_arrays(tokens)
    word = neighbours[token_words[token], NEIGHBOURS.index("fittest heading")]
    return int(token_words.searchsorted(word)) if word else None


def _upright_neighbours(words: Words, is_heading: np.ndarray) -> list[np.ndarray]:
    line, count = words.line, len(words.line)
    first, last = (
        (side * _STEPS).astype(int).clip(0, _STEPS - 1) for side in (words.left, words.right)
    )
    first, last = np.minimum(first, last), np.maximum(first, last)
    widths = last - first + 1
    starts, owners = widths.cumsum() - widths, np.arange(count).repeat(widths)
    steps = first[owners] + np.arange(len(owners)) - starts[owners]
    # Words are numbered in reading order, so the highest number above is the nearest.
    grid = np.zeros((len(is_heading) + 1, _STEPS), np.int32)
    grid[line[owners], steps] = owners
    above = np.maximum.accumulate(grid)[np.maximum(line[owners] - 1, 0), steps]
    below = np.minimum.accumulate(np.where(grid, grid, count)[::-1])[::-1][line[owners] + 1, steps]
    heading_lines = np.append(0, np.flatnonzero(is_heading))
    headings, middle = _widened(grid[heading_lines]), (first + last) // 2
    latest = np.maximum(heading_lines.searchsorted(np.arange(len(grid))) - 1, 0)
    fittest = _fittest(grid > 0, heading_lines, latest)
    found = [
        np.maximum.reduceat(above, starts),
        np.minimum.reduceat(below, starts) % count,
        np.maximum.accumulate(headings)[latest[line], middle],
        headings[fittest[line], middle],
    ]
    return [each * (line > 0) for each in found]


def _widened(grid: np.ndarray) -> np.ndarray:
    for _ in range(_BESIDE):
        padded = np.pad(grid, ((0, 0), (1, 1)))
        grid = np.where(grid, grid, np.maximum(padded[:, :-2], padded[:, 2:]))
    return grid


def _fittest(inked: np.ndarray, heading_lines: np.ndarray, latest: np.ndarray) -> np.ndarray:
    """For each line, the heading above it whose words most nearly stand over its own.

    A table's own headings may lie beyond those of the sub-rows between.
    """
    tried = np.maximum(latest - np.arange(_HEADINGS_TRIED)[:, None], 0)
    fits = [
        (inked & over).sum(1) / ((inked | over).sum(1) + 1) - 0.025 * back
        for back, over in enumerate(inked[heading_lines[each]] for each in tried)
    ]
    return tried[np.argmax(fits, 0), np.arange(len(latest))]


def _relation(words: Words, other: np.ndarray) -> list[np.ndarray]:
    lines = abs(words.line - words.line[other])
    left, right = words.left - words.left[other], words.right - words.right[other]
    near = [np.exp(-abs(left) * 200), np.exp(-abs(right) * 200), np.tanh((left + right) * 8)]
    return [
        each * (other > 0) for each in (1, 1 / np.maximum(lines, 1), np.tanh(lines / 12), *near)
    ]


def _cell_edges(
    tokens: Tokens, words: Words, heading: np.ndarray, before: np.ndarray, after: np.ndarray
) -> list[np.ndarray]:
    """Signs that a cell begins at a word, and the same for the next word, which ends this one's."""
    at = places_of(tokens)
    letters = np.bincount(at.starts_word.cumsum(), tokens.stops - tokens.starts, len(words.line))
    letter = np.maximum((words.right - words.left) / np.maximum(letters, 1), 1e-4)
    gap = (words.left - words.right[before]) / (letter + letter[before])
    signs = [
        np.tanh(gap),
        heading != heading[before],
        _lined_up(words.line, words.left),
        np.exp(-abs(words.left - words.left[heading]) * 100) * (heading > 0),
    ]
    ends = _lined_up(words.line, words.right)
    own = [np.where(before, each, 1) for each in signs]
    return [*own, *(np.where(after, each[after], 1) for each in own), ends, ends[before]]


def _lined_up(lines: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From 0 to 1, how many words on the lines around have an edge at the same place."""
    stride, counts = int(lines[-1]) + 2 * _LINES_AROUND + 1, np.zeros(len(lines))
    # Two grids, so that an edge on the border of one's steps is whole in the other.
    for shift in (0, 0.5):
        keys = np.floor(edges * 3 * _STEPS + shift) * stride + lines
        first, stop = np.sort(keys).searchsorted([keys - _LINES_AROUND, keys + _LINES_AROUND])
        counts = np.maximum(counts, stop - first - 1)
    return np.tanh(counts / 4)


def _numbers_by_line(
    tokens: Tokens, token_words: np.ndarray, lines: np.ndarray
) -> list[list[Number]]:
    matches = list(GROUPED_NUMBER.finditer(tokens.text))
    holders = token_words[tokens.stops.searchsorted([each.start() for each in matches], "right")]
    by_line: dict[int, list[Number]] = {}
    for match, word, line in zip(matches, holders.tolist(), lines[holders].tolist(), strict=True):
        around = (
            tokens.text[match.start() - 1 : match.start()],
            tokens.text[match.end() : match.end() + 1],
        )
        if "/" not in around and ":" not in around:
            by_line.setdefault(line, []).append((word, size_of(match), not match[0].isdigit()))
    return list(by_line.values())


def _number_roles(by_line: list[list[Number]], count: int) -> np.ndarray:
    """How each number stands among those of its line, which no network works out from digits."""
    roles = np.zeros((count, 7), np.float32)
    for numbers in by_line:
        sums = [(word, size) for word, size, is_sum in numbers if is_sum]
        if not sums or len(numbers) > _MOST_NUMBERS:
            continue
        largest, last_with = max(size for _, size in sums), {size: word for word, size in sums}
        for word, size in sums:
            roles[word, :4] = 1, word == sums[-1][0], size == largest, last_with[size] != word
        for (times, quantity, _), (each, price, is_sum) in permutations(numbers, 2):
            product = last_with.get(round(quantity * price, 2))
            if is_sum and price and product not in (None, times, each):
                roles[times, 4] = roles[each, 5] = roles[product, 6] = 1
    return roles


def _roles_in_document(sums: list[Sum], count: int, text: str) -> np.ndarray:
    roles = np.zeros((count, ROLES), np.float32)
    cents = np.array([cents for _, cents in sums], float)
    roles[[word for word, _ in sums]] = arithmetic_roles(cents, text)
    return roles


def _sum_roles(sums: list[Sum], words: Words) -> np.ndarray:
    """Whether each sum is in a run of its column that adds up, is such a total, or the largest."""
    largest = sorted({cents for _, cents in sums if cents})[-3:]
    roles, columns, edge = (
        np.zeros((len(words.line), 3), np.float32),
        list[list[Sum]](),
        -1.0,
    )
    for word, cents in sorted(sums, key=lambda each: words.right[each[0]]):
        if words.right[word] > edge + 0.02:
            columns.append([])
        columns[-1].append((word, cents))
        edge, roles[word, 2] = words.right[word], cents in largest[-1:]
    for column in map(sorted, columns):
        own, running, firsts = np.array([word for word, _ in column]), 0, {0: 0}
        for at, (word, cents) in enumerate(column):
            if cents and (first := firsts.get(running - cents, at)) < at - 1:
                roles[own[first:at], 0] = roles[word, 1] = 1
            running += cents
            for total in largest:
                if (first := firsts.get(running - total, at)) < at and cents < total:
                    roles[own[first : at + 1], 0] = 1
            firsts.setdefault(running, at + 1)
    return roles
