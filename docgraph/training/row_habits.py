"""What labelled rows have in common whatever their layout, which decoding then keeps to."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from docgraph.fields.places import Places
from docgraph.fields.schema import Group
from docgraph.inference.row_shapes import shape_of
from docgraph.training.row_targets import GroupTargets

# The share of a cell's labels that may begin or end within a word, as where two cells touch.
_MOST_CUT = 0.05


def with_habits(group: Group, tables: Iterable[tuple[GroupTargets | None, Places]]) -> Group:
    """A group that a fit goes on with adds to its own, unless it has gained cells."""
    before = {shape: n for shape, n in group.shapes.items() if len(shape) == len(group.cells)}
    shapes, cuts = Counter(before), {cell.name: list[bool]() for cell in group.cells}
    for targets, places in ((targets, places) for targets, places in tables if targets):
        labelled = (key for key in targets.keys if len(key) == len(cuts))
        shapes.update(shape_of(key.values()) for key in labelled)
        between_words = np.append(places.starts_word, True)
        for row in targets.rows:
            for own, cell in zip(cuts.values(), row.cells, strict=True):
                if cell:
                    own.append(not between_words[np.ravel(cell[0])].all())
    texts = (cell.name for cell in group.cells if cell.type == "text" and cuts[cell.name])
    whole = tuple(name for name in texts if np.mean(cuts[name]) <= _MOST_CUT)
    whole += tuple(name for name in group.in_whole_words if not cuts[name])
    return group.model_copy(update={"shapes": dict(shapes), "in_whole_words": whole})
