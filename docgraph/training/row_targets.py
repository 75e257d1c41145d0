"""Labelled rows, turned into the places that the rows' losses need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import starmap
from typing import NamedTuple, Self

import numpy as np

from docgraph.fields.alignment.labels import label_key
from docgraph.fields.alignment.rows import RowPlaces, align_rows, lead_order
from docgraph.fields.alignment.wrapped import Place
from docgraph.fields.places import Places, places_of
from docgraph.fields.schema import Group, RowLabel
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.row_evidence import heading_hash

# So many lines from its lead, a cell that was not found may yet stand.
_REACH = 3

# The places where a cell may stand: none if it is empty, and None if it is not known.
Cell = tuple[Place, ...] | None
# By cell, what it is compared by; "" if it is empty.
RowKey = dict[str, str]


class RowTarget(NamedTuple):
    cells: tuple[Cell, ...]
    # One token for each place where its lead may start.
    lead: Cell

    @property
    def columns(self) -> tuple[Cell, ...]:
        return *self.cells, self.lead


@dataclass(frozen=True)
class GroupTargets:
    rows: tuple[RowTarget, ...]
    # Rows of (column, start, stop): tokens that may hold a cell that was not found.
    unknown: tuple[tuple[int, int, int], ...]
    # For each labelled row: the cells that were found, and what a right row has.
    found: Sequence[set[str]] = ()
    keys: Sequence[RowKey] = ()
    # The hashes of its cells with their headings.
    headings: frozenset[int] = frozenset()

    def part(self, start: int, stop: int) -> Self:
        rows, cut = [], list(self.unknown)

        def moved(column: int, cell: Cell) -> Cell:
            if cell and not all(start <= each[0].start and each[-1].stop <= stop for each in cell):
                cut.extend((column, *span) for each in cell for span in each)
                return None
            return cell and tuple(
                tuple(Span(first - start, last - start) for first, last in each) for each in cell
            )

        for row in self.rows:
            *cells, lead = starmap(moved, enumerate(row.columns))
            if any(cells):
                rows.append(RowTarget(tuple(cells), lead))
        unknown = tuple(
            (column, max(first - start, 0), last - start)
            for column, first, last in cut
            if last > start and first < stop
        )
        return replace(self, rows=tuple(rows), unknown=unknown)


class RowTargets(NamedTuple):
    """Of one document: an item for each group, which is None if its rows are not labelled."""

    groups: tuple[GroupTargets | None, ...]
    places: Places

    def part(self, start: int, stop: int) -> Self:
        groups = tuple(each and each.part(start, stop) for each in self.groups)
        return type(self)(groups, Places(*(each[start:stop] for each in self.places)))


def row_keys(group: Group, labels: Sequence[RowLabel], tokens: Tokens | None) -> list[RowKey]:
    cells = {cell.name: cell for cell in group.cells}
    key = cache(lambda name, value: value and label_key(cells[name], value, tokens))
    return [{name: key(name, row[name]) for name in cells if name in row} for row in labels]


def group_targets(group: Group, labels: Sequence[RowLabel], tokens: Tokens) -> GroupTargets:
    found, keys = align_rows(group, labels, tokens), row_keys(group, labels, tokens)
    order, rows = [cell.name for cell in lead_order(group, labels)], []
    for label, key, places in zip(labels, keys, found, strict=True):
        # A quantity of 1 or a discount of 0 goes without saying, and then the page's cell is empty.
        unsaid = {name: "" for name in key.keys() - places.keys() if key[name] in ("0", "1")}
        key |= unsaid
        rows.append(_row(group, order, label | unsaid, places))
    lines = places_of(tokens).line
    unknown: set[tuple[int, int, int]] = set()
    lost: set[int] = set()
    for row in rows:
        anchors = row.lead or [cell[0] for cell in row.cells if cell]
        near = [lines[place[0].start] for place in anchors]
        reaches = [lines.searchsorted([each - _REACH, each + _REACH + 1]).tolist() for each in near]
        for column in (column for column, cell in enumerate(row.columns) if cell is None):
            unknown.update((column, start, stop) for start, stop in reaches)
            if not reaches:
                lost.add(column)
    unknown.update((each, start, stop) for start, stop in _off_rows(rows, lines) for each in lost)
    headings = frozenset(
        heading_hash(group.name, name, tokens, place[0].start)
        for row in found
        for name, places in row.items()
        for place in places
    )
    placed = tuple(row for row in rows if any(row.columns))
    return GroupTargets(placed, tuple(sorted(unknown)), list(map(set, found)), keys, headings)


def _row(group: Group, order: Sequence[str], label: RowLabel, found: RowPlaces) -> RowTarget:
    def cell(name: str) -> Cell:
        return tuple(found[name]) if name in found else () if label.get(name) == "" else None

    places = next((cell(name) for name in order if label.get(name)), None)
    lead = places and tuple((Span(each[0].start, each[0].start + 1),) for each in places)
    return RowTarget(tuple(cell(each.name) for each in group.cells), lead)


def _off_rows(rows: Sequence[RowTarget], lines: np.ndarray) -> list[list[int]]:
    """The stretches of tokens on lines with no found cell: a row that was lost may be in any."""
    used = [place[0].start for row in rows for cell in row.cells for place in cell or ()]
    free = ~np.isin(lines, lines[used])
    return np.flatnonzero(np.diff(free, prepend=0, append=0)).reshape(-1, 2).tolist()
