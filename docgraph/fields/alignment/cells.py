"""Every place in a document that holds the value of some labelled cell."""

from collections.abc import Sequence

import numpy as np

from docgraph.fields.alignment.labels import align
from docgraph.fields.alignment.wrapped import Place, stacks_of
from docgraph.fields.places import places_of
from docgraph.fields.schema import Field, Group, RowLabel
from docgraph.fields.text import skeleton
from docgraph.fields.tokens import Tokens

# A value of so few characters stands all over a page by chance.
_SHORT = 2


class CellPlaces:
    """The arrays have a row a place. Those of one column's value lie together, in reading order."""

    def __init__(self, group: Group, rows: Sequence[RowLabel], tokens: Tokens) -> None:
        self.places: list[Place] = []
        self.of: dict[tuple[int, str], range] = {}
        facts: list[tuple[int, int, int, int, bool]] = []
        for column, cell in enumerate(group.cells):
            # Two spellings of a value share its places, so that two rows can't take the same.
            by_key: dict[str, range] = {}
            for value in dict.fromkeys(row[cell.name] for row in rows if row.get(cell.name)):
                if (key := cell.label_key(value)) not in by_key:
                    found = _places_of_value(cell, value, tokens)
                    by_key[key] = range(len(facts), len(facts) + len(found))
                    self.places += found
                    short = len(skeleton(value).encode()) <= _SHORT
                    facts += [(column, *each[0], each[-1].stop, short) for each in found]
                self.of[column, value] = by_key[key]
        self.column, self.start, self.stop, end, short = np.array(facts, int).reshape(-1, 5).T
        self.short = short.astype(bool)
        at = places_of(tokens)
        self.line, self.last_line = at.line[self.start], at.line[end - 1]
        self.left, self.right = at.left[self.start], at.right[self.stop - 1]
        is_text = np.array([cell.type == "text" for cell in group.cells])[self.column]
        breaks = np.diff(tokens.segments, prepend=-1, append=-1) != 0
        # How many of its ends lie within a segment, where text seldom ends.
        self.loose_ends = is_text * (2 - breaks[self.start].astype(int) - breaks[end])


def _places_of_value(cell: Field, value: str, tokens: Tokens) -> list[Place]:
    wrapped = stacks_of(tokens).exact(value) if cell.type == "text" else []
    whole: list[Place] = [(span,) for span in align(cell, value, tokens, near=not wrapped)]
    if cell.type != "text":
        return whole
    exact = [each for each in whole if skeleton(tokens.printed(*each)) == skeleton(value)]
    return sorted(exact + wrapped or whole or stacks_of(tokens).near(value))
