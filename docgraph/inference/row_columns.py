"""A table's rows agree on where its columns are, which settles what one row leaves in doubt."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from docgraph.fields.places import places_of
from docgraph.fields.tokens import Tokens
from docgraph.inference.rows import Cell, Proposal, best_first

_LEAST_ROWS = 3
_STEPS = 60
# What is left of the odds of a cell that is in line with no other.
_OUT_OF_LINE = 0.05


class Columns:
    def __init__(self, proposals: Sequence[Proposal], tokens: Tokens) -> None:
        self._places, self._few = places_of(tokens), len(proposals) < _LEAST_ROWS
        self._weights: Counter[tuple[str, int, int]] = Counter()
        for _, chance, cells in proposals:
            for name, way in ((name, way) for name, ways in cells.items() for way in ways):
                for side, step in enumerate(self._edges(way)):
                    self._weights.update(
                        {(name, side, step + at): chance * way.link for at in (-1, 0, 1)}
                    )
        self._fullest: dict[str, float] = {}
        for (name, *_), weight in self._weights.items():
            self._fullest[name] = max(weight, self._fullest.get(name, 1e-9))

    def _edges(self, cell: Cell) -> list[int]:
        if not cell.pieces:
            return []
        start, stop = cell.pieces[0]
        return [int(_STEPS * self._places.left[start]), int(_STEPS * self._places.right[stop - 1])]

    def _share(self, name: str, cell: Cell) -> float:
        """Of the cells in its column's fullest place, how many start or end where this one does."""
        weights = (self._weights[name, *each] for each in enumerate(self._edges(cell)))
        return max(weights) / self._fullest[name]

    def agreement(self, cells: dict[str, Cell]) -> float:
        shares = [self._share(name, cell) for name, cell in cells.items() if cell.read]
        return 1.0 if self._few or not shares else fmean(shares)

    def lined_up(self, proposal: Proposal) -> Proposal:
        if self._few:
            return proposal
        cells = {}
        for name, ways in proposal.cells.items():
            odds = [
                way.link * (max(self._share(name, way) ** 2, _OUT_OF_LINE) if way.read else 1)
                for way in ways
            ]
            total = sum(odds) / sum(way.link for way in ways)
            cells[name] = best_first(
                way._replace(link=each / total) for way, each in zip(ways, odds, strict=True)
            )
        return proposal._replace(cells=cells)
