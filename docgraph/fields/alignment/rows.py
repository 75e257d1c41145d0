"""Where labelled rows stand in a document. `1` and `550.00` are everywhere, so all go at once.

Each row has a lead: a cell that it shares with no other. Every occurrence of the lead's value is
an option for the row, and costs as much as its other cells are far from it, or out of line with
those of the other rows. Rows take the cheapest options. What is nearly as cheap is kept too, for
the network to choose among.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from statistics import fmean

import numpy as np

from docgraph.fields.alignment.cells import CellPlaces
from docgraph.fields.alignment.wrapped import Place
from docgraph.fields.schema import Field, Group, RowLabel
from docgraph.fields.tokens import Tokens

# By cell, the places where it may stand, the likeliest first. A cell that isn't found has no key.
RowPlaces = dict[str, list[Place]]
# A row's cells that are printed somewhere, each as its places' numbers. The lead comes first.
Kind = tuple[range, ...]

# The cost of a cell that is not found, and how much dearer than the best a kept place may be.
_MISSING, _SLACK = 7.0, 1.2
# The occurrences of a cell's value that are tried on either side of a lead.
_NEIGHBOURS = 4
# The options that are tried on either side of a row's rarest value, beyond one for each equal row.
_OPTIONS = 40
# Past so many in all, as in a long list of like charges, rows keep only their most compact.
_MOST_OPTIONS, _KEPT_A_ROW = 50_000, 8
# In lines: how far a short value may be from its lead, and how far below it any other.
_SHORT_REACH, _REACH_DOWN = 3, 15
_BINS, _ROUNDS = 50, 3


def lead_order(group: Group, rows: Sequence[RowLabel]) -> list[Field]:
    """A row is led by the first of these that it fills: at best a sum of money, and the largest."""

    def merit(cell: Field) -> tuple[float, ...]:
        labels = [row[cell.name] for row in rows if row.get(cell.name)]
        filled = round(4 * len(labels) / max(len(rows), 1))
        values = list(filter(None, map(cell.read_label, set(labels))))
        if cell.type != "amount" or not values:
            return 0, filled, len(values)
        is_money = any("." in value for value in values)
        return 1 + is_money, filled, fmean(abs(Decimal(value)) for value in values)

    return sorted(group.cells, key=merit)[::-1]


def align_rows(group: Group, rows: Sequence[RowLabel], tokens: Tokens) -> list[RowPlaces]:
    """One item for each row."""
    cells = CellPlaces(group, rows, tokens)
    columns = [group.cells.index(cell) for cell in lead_order(group, rows)]
    kinds: dict[Kind, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        printed = (cells.of.get((each, row.get(group.cells[each].name, ""))) for each in columns)
        if kind := tuple(filter(None, printed)):
            kinds[kind].append(number)
    found: list[RowPlaces] = [{} for _ in rows]
    if not kinds:
        return found
    options = _Options(cells, {kind: len(equal) for kind, equal in kinds.items()})
    waiting = [iter(equal) for equal in kinds.values()]
    for number, by_column in options.chosen():
        found[next(waiting[number])] = {
            group.cells[column].name: [cells.places[each] for each in places]
            for column, places in by_column.items()
        }
    return found


class _Options:
    """An option is a kind of row at a lead. It has a slot for each cell, with places to try."""

    def __init__(self, cells: CellPlaces, kinds: dict[Kind, int]) -> None:
        self.cells, self.counts = cells, np.array(list(kinds.values()))
        most = (min(len(kind[0]), 2 * _OPTIONS * min(map(len, kind))) for kind in kinds)
        choose = self._compact_leads if sum(most) > _MOST_OPTIONS else self._leads
        leads = [choose(kind, count) for kind, count in kinds.items()]
        self.kind = np.arange(len(kinds)).repeat(list(map(len, leads)))
        self.lead = np.concatenate(leads)
        slots, tried, first = [], [], 0
        for kind, own in zip(kinds, leads, strict=True):
            slots += [np.arange(first, first + len(own))] * len(kind)
            tried.append(own[:, None].repeat(2 * _NEIGHBOURS, 1))
            tried += [self._around(own, places, _NEIGHBOURS) for places in kind[1:]]
            first += len(own)
        # A row a slot
        self.option, self.place = np.concatenate(slots), np.concatenate(tried)
        self._weigh()

    def _around(self, these: np.ndarray, places: range, reach: int) -> np.ndarray:
        """For each of `these`, so many of `places` before it and after. The outermost repeat."""
        starts = self.cells.start
        nearest = starts[places.start : places.stop].searchsorted(starts[these])
        return places.start + (nearest[:, None] + np.arange(-reach, reach)).clip(0, len(places) - 1)

    def _leads(self, kind: Kind, count: int) -> np.ndarray:
        rarest, reach = min(kind, key=len), _OPTIONS + count
        if len(rarest) * reach >= len(kind[0]):
            return np.arange(kind[0].start, kind[0].stop)
        return np.unique(self._around(np.array(rarest), kind[0], reach))

    def _compact_leads(self, kind: Kind, count: int) -> np.ndarray:
        leads, lines = self._leads(kind, count), self.cells.line
        if not kind[1:]:
            return leads
        apart = sum(
            np.log1p(abs(lines[self._around(leads, places, 1)] - lines[leads, None]).min(1))
            for places in kind[1:]
        )
        return np.sort(leads[np.argsort(apart, kind="stable")[: _KEPT_A_ROW * count]])

    def _weigh(self) -> None:
        """Set the costs of places and options. Each round learns from the last where cells go."""
        cells, place, lead = self.cells, self.place, self.lead[self.option, None]
        line = cells.line[lead]
        down = line.clip(cells.line[place], cells.last_line[place]) - line
        crossed = self._crossed(line, down)
        apart = 1 + np.log(np.maximum(abs(down), 1)) / 2 + 0.3 * (down > 0)
        fixed = (down != 0) * (apart + np.minimum(1.5 * crossed, 3)) + cells.loose_ends[place] / 2
        overlaps = (cells.start[place] < cells.stop[lead]) & (cells.start[lead] < cells.stop[place])
        too_far = (down > _REACH_DOWN) | (cells.short[place] & (abs(down) > _SHORT_REACH))
        repeated = np.diff(place, prepend=-1) == 0
        fixed[(overlaps & (place != lead)) | too_far | repeated] = np.inf
        across = (
            (side * _BINS).astype(int).clip(0, _BINS - 1) for side in (cells.left, cells.right)
        )
        lefts, rights = (bins[place] for bins in across)
        # A few rows say little of where their columns are.
        trust = self.counts.sum() / (self.counts.sum() + 4)
        self.costs = fixed
        for _ in range(_ROUNDS):
            weights = self._weights()
            in_line = np.maximum(*(self._shares(bins, weights, 3) for bins in (lefts, rights)))
            alike = self._shares(np.sign(down) + 1, weights, 1)
            self.costs = fixed - trust * np.log((in_line + 0.1) * (alike + 0.1) / 1.21)
        self.totals = self._totals()

    def _crossed(self, line: np.ndarray, down: np.ndarray) -> np.ndarray:
        """How many lines with a value of the place's column are nearer, on its side of the lead."""
        cells = self.cells
        stride = int(cells.last_line.max()) + 1
        filled = np.unique(cells.column * stride + cells.line)
        own = cells.column[self.place] * stride + line
        first, last = (
            np.where(down < 0, own + down + 1, own),
            np.where(down < 0, own + 1, own + down),
        )
        return filled.searchsorted(last) - filled.searchsorted(first)

    def _totals(self) -> np.ndarray:
        return np.bincount(self.option, np.minimum(self.costs.min(1), _MISSING))

    def _weights(self) -> np.ndarray:
        """About how many rows have each place that is tried."""
        totals, least = self._totals(), np.full(len(self.counts), np.inf)
        np.minimum.at(least, self.kind, totals)
        # Near ties count as ties, or a slight preference would teach itself to be a strong one.
        odds = np.exp(np.minimum(least[self.kind] - totals + _SLACK, 0))
        options = np.minimum(odds * (self.counts / np.bincount(self.kind, odds))[self.kind], 1)
        places = np.exp(-self.costs)
        places /= places.sum(1, keepdims=True) + np.exp(-_MISSING)
        return places * options[self.option, None]

    def _shares(self, bins: np.ndarray, weights: np.ndarray, blur: int) -> np.ndarray:
        """The weight in each place's bin, against that in the fullest bin of its column."""
        stride, columns = _BINS + blur, self.cells.column[self.place]
        bins = columns * stride + bins
        sharp = np.bincount(bins.ravel(), weights.ravel(), (columns.max() + 1) * stride)
        sums = np.convolve(sharp, np.ones(blur), "same")
        return sums[bins] / (sums.reshape(-1, stride).max(1)[columns] + 1e-9)

    def chosen(self) -> list[tuple[int, dict[int, list[int]]]]:
        """For each row that is placed: its kind, and by column the places of its cells."""
        rows = self._assigned()
        slots = np.split(np.argsort(self.option, kind="stable"), np.bincount(self.option).cumsum())
        found = [self._cells(np.concatenate([slots[each] for each in row])) for row in rows]
        firsts = {places[0] for row in found for places in row.values()}
        lead_lines = {self.cells.line[self.lead[row[0]]] for row in rows}
        return [
            (int(self.kind[row[0]]), self._own(by_column, row[0], firsts, lead_lines))
            for row, by_column in zip(rows, found, strict=True)
        ]

    def _assigned(self) -> list[list[int]]:
        """Each row's best option, then the others that no row has a better claim to."""
        cheapest_first = np.argsort(self.totals, kind="stable").tolist()
        kinds, leads = self.kind.tolist(), self.lead.tolist()
        lines = self.cells.line[self.lead].tolist()
        wanted, rows = self.counts.tolist(), list[list[int]]()
        taken, row_on = set[int](), dict[int, list[int]]()
        # Rows share a line only where they must: its other equal sum is usually the unit price.
        for may_share in (False, True):
            for option in cheapest_first:
                free = leads[option] not in taken and (may_share or lines[option] not in row_on)
                if wanted[kinds[option]] and free:
                    wanted[kinds[option]] -= 1
                    taken.add(leads[option])
                    rows.append([option])
                    row_on.setdefault(lines[option], rows[-1])
        of_kind = defaultdict(list)
        for row in sorted(rows, key=lambda row: lines[row[0]]):
            of_kind[kinds[row[0]]].append(row)
        for option in cheapest_first:
            equal, line = of_kind[kinds[option]], lines[option]
            if leads[option] in taken or not equal:
                continue
            at = bisect_left(equal, line, key=lambda row: lines[row[0]])
            row = min(equal[max(at - 1, 0) : at + 1], key=lambda row: abs(lines[row[0]] - line))
            if row_on.get(line, row) is row and self.totals[option] < self.totals[row[0]] + _SLACK:
                row.append(option)
                taken.add(leads[option])
        return rows

    def _cells(self, slots: np.ndarray) -> dict[int, list[int]]:
        by_column: dict[int, dict[int, None]] = defaultdict(dict)
        for places, costs in zip(
            self.place[slots].tolist(), self.costs[slots].tolist(), strict=True
        ):
            limit = min(min(costs) + _SLACK, _MISSING)
            for cost, place in sorted(zip(costs, places, strict=True)):
                if cost < limit:
                    by_column[int(self.cells.column[place])][place] = None
        return {column: list(places) for column, places in by_column.items()}

    def _own(
        self, by_column: dict[int, list[int]], option: int, firsts: set[int], lead_lines: set[int]
    ) -> dict[int, list[int]]:
        """Without other rows' places, and short values that are another row's or cell's text."""
        cells, own_line = self.cells, self.cells.line[self.lead[option]]
        long = [places[0] for places in by_column.values() if not cells.short[places[0]]]

        def is_stray(place: int) -> bool:
            line, start = cells.line[place], cells.start[place]
            inside = any(cells.start[each] <= start < cells.stop[each] for each in long)
            return bool(
                cells.short[place] and (inside or (line != own_line and line in lead_lines))
            )

        kept = {
            column: [
                place
                for place in places
                if (place == places[0] or place not in firsts) and not is_stray(place)
            ]
            for column, places in by_column.items()
        }
        return {column: places for column, places in kept.items() if places}
