"""Taking a labelled table apart: its columns, their headings, and the text around its rows."""

from collections import Counter
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from docgraph.features.columns import heading_of
from docgraph.fields.places import places_of
from docgraph.fields.schema import Group
from docgraph.fields.tokens import Span, Tokens
from docgraph.training.row_targets import GroupTargets, RowTarget

_MOST_ROWS, _LINES_AROUND, _LINES_BETWEEN = 40, 25, 4

# A line that is no row: each segment's left edge and text.
Line = list[tuple[float, str]]


class Column(NamedTuple):
    # Its place among the group's cells, or None if it is not labelled.
    cell: int | None
    left: float
    right: float
    # -1 or 1 if it stands above or below its row's lead.
    side: int
    # One for each row.
    texts: list[str]
    heading: str = ""


class Material(NamedTuple):
    columns: list[Column]
    # By row: the cell that leads it, and the lines that follow it.
    leads: list[int]
    between: list[list[Line]]
    before: list[Line]
    after: list[Line]


def table_material(group: Group, targets: GroupTargets, tokens: Tokens) -> Material | None:
    """None unless all cells are found, and some row shows which of equal numbers is meant."""
    rows = targets.rows
    if targets.unknown or not any(row.lead and len(row.lead) == 1 for row in rows):
        return None
    at = places_of(tokens)
    # Where either of two lines may be the row, the other would be taught as none.
    if any(len({at.line[place[0].start] for place in row.lead or ()}) > 1 for row in rows):
        return None
    rows = tuple(sorted(rows, key=_lead))
    lines = [int(at.line[_lead(row)]) for row in rows]
    labelled = np.zeros(len(tokens), bool)
    for row in rows:
        for field, cell in zip(group.cells, row.cells, strict=True):
            # An equal number beside a cell is what it must be told from; an equal date is not.
            for place in (cell or ())[: 1 if field.type == "amount" else None]:
                for start, stop in place:
                    labelled[start:stop] = True
    # A currency sign goes with its number.
    words = at.starts_word.cumsum()
    free = ~np.isin(words, words[labelled])
    kept = rows[:_MOST_ROWS]
    columns = [_labelled_column(cell, kept, tokens) for cell in range(len(group.cells))]
    columns = [*filter(None, columns), *_other_columns(lines[: len(kept)], free, tokens)]

    def printed(first: int, stop: int) -> list[Line]:
        found = (_line(tokens, _words_on(line, free, tokens)) for line in range(first, stop))
        return list(filter(None, found))

    heading = _heading_line(lines[0], tokens)
    top = lines[0] if heading is None else heading
    return Material(
        _with_headings([each for each in columns if each], heading, tokens),
        [[cell and cell[0][0].start for cell in row.cells].index(_lead(row)) for row in kept],
        [
            printed(line + 1, min(following, line + 1 + _LINES_BETWEEN))
            for line, following in zip(lines[: len(kept)], [*lines[1:], 0], strict=False)
        ],
        printed(max(top - _LINES_AROUND, 0), top),
        printed(lines[-1] + 1, lines[-1] + _LINES_AROUND),
    )


def _lead(row: RowTarget) -> int:
    assert row.lead, "A table with an unknown lead is not taken apart."
    return row.lead[0][0].start


def _labelled_column(cell: int, rows: tuple[RowTarget, ...], tokens: Tokens) -> Column | None:
    at, places = places_of(tokens), [next(iter(row.cells[cell] or ()), ()) for row in rows]
    filled = [(place[0], _lead(row)) for place, row in zip(places, rows, strict=True) if place]
    if not filled:
        return None
    return Column(
        cell,
        median(at.left[span.start] for span, _ in filled),
        median(at.right[span.stop - 1] for span, _ in filled),
        int(np.sign(median(at.line[span.start] - at.line[lead] for span, lead in filled))),
        list(map(tokens.printed_in_turn, places)),
    )


def _words_on(line: int, free: np.ndarray, tokens: Tokens) -> list[Span]:
    at = places_of(tokens)
    first, stop = at.line.searchsorted([line, line + 1]).tolist()
    starts = [token for token in range(first, stop) if at.starts_word[token]]
    words = map(Span, starts, [*starts[1:], stop])
    return [word for word in words if free[word.start] and tokens.words[word.start]]


def _line(tokens: Tokens, words: list[Span]) -> Line:
    segments: dict[int, list[Span]] = {}
    for word in words:
        segments.setdefault(int(tokens.segments[word.start]), []).append(word)
    left = places_of(tokens).left
    return [(float(left[own[0].start]), tokens.printed_in_turn(own)) for own in segments.values()]


def _other_columns(lines: list[int], free: np.ndarray, tokens: Tokens) -> list[Column]:
    """The rest of the rows' lines. Words that overlap from row to row make a column."""
    at, columns = places_of(tokens), list[Column]()
    words = sorted(
        (float(at.left[word.start]), float(at.right[word.stop - 1]), row, word)
        for row, line in enumerate(lines)
        for word in _words_on(line, free, tokens)
    )
    for left, right, row, word in words:
        if not columns or left > columns[-1].right + 0.004:
            columns.append(Column(None, left, right, 0, [""] * len(lines)))
        columns[-1] = last = columns[-1]._replace(right=max(right, columns[-1].right))
        last.texts[row] = f"{last.texts[row]} {tokens.printed(word)}".strip()
    return columns


def _heading_line(line: int, tokens: Tokens) -> int | None:
    lines = places_of(tokens).line
    headings = (heading_of(tokens, token) for token in range(*lines.searchsorted([line, line + 1])))
    votes = Counter(int(lines[each]) for each in headings if each is not None)
    return votes.most_common(1)[0][0] if votes else None


def _with_headings(columns: list[Column], line: int | None, tokens: Tokens) -> list[Column]:
    at, columns = places_of(tokens), list(columns)
    for word in [] if line is None else _words_on(line, np.ones(len(tokens), bool), tokens):
        middle = fmean([at.left[word.start], at.right[word.stop - 1]])
        gaps = [max(each.left - middle, middle - each.right) for each in columns]
        if min(gaps) < 0.04:
            own = columns[nearest := gaps.index(min(gaps))]
            columns[nearest] = own._replace(heading=f"{own.heading} {tokens.printed(word)}".strip())
    return columns
