"""Which of its cells a row fills. Labelled rows do so in a few ways, on any layout."""

import math
from collections.abc import Iterable

from docgraph.fields.schema import Group
from docgraph.inference.rows import Cell, Proposal

# A shape is usual from this share of the labelled rows. With fewer rows than this, any is.
_USUAL, _LEAST_ROWS = 0.01, 50
# The log odds against a shape that is not, and the most that a cell's link may count for.
_UNUSUAL, _SUREST = 7.0, 5.5
# What is left of a row's chance for each cell that it lacks and that every usual row has.
_LACKING = 0.55


def shape_of(filled: Iterable[object]) -> str:
    return "".join("1" if each else "0" for each in filled)


def usual_shapes(group: Group) -> list[str]:
    rows = sum(group.shapes.values())
    usual = [
        shape for shape, n in group.shapes.items() if n >= _USUAL * rows >= _USUAL * _LEAST_ROWS
    ]
    # A cell that few rows have, such as a discount, would otherwise always be emptied.
    rare = [at for at, marks in enumerate(zip(*usual, strict=True)) if "1" not in marks]
    return usual + [shape for shape in group.shapes if any(shape[at] == "1" for at in rare)]


def in_usual_shape(proposal: Proposal, shapes: list[str]) -> Proposal:
    """With cells emptied or filled where that costs less than an unusual shape would."""
    own = shape_of(cell.read for cell in proposal.best.values())
    if not shapes or own in shapes:
        return proposal
    cost, cells = min((_reshaped(proposal, shape) for shape in shapes), key=lambda each: each[0])
    if cost < _UNUSUAL:
        return proposal._replace(cells=cells)
    lacking = sum(
        all(each[at] == "1" for each in shapes) for at, has in enumerate(own) if has == "0"
    )
    return proposal._replace(chance=proposal.chance * _LACKING**lacking)


def _reshaped(proposal: Proposal, shape: str) -> tuple[float, dict[str, list[Cell]]]:
    cost, cells = 0.0, {}
    for (name, ways), has in zip(proposal.cells.items(), shape, strict=True):
        cells[name] = [way for way in ways if bool(way.read) == (has == "1")]
        if not cells[name]:
            return math.inf, {}
        cost += min(math.log((ways[0].link + 1e-9) / (cells[name][0].link + 1e-9)), _SUREST)
    return cost, cells
