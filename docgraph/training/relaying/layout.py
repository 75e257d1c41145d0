"""Laying a table's material out by chance."""

import re
from collections.abc import Sequence
from decimal import Decimal
from random import Random

from docgraph.fields.schema import Group
from docgraph.fields.tokens import Span, Tokens
from docgraph.training.relaying.material import Line, Material
from docgraph.training.relaying.sheet import Typed, typeset
from docgraph.training.relaying.tracks import SUM, Track, choose_tracks, written
from docgraph.training.row_targets import GroupTargets, RowTarget

_MOST_ROWS = 7


def relaid(group: Group, material: Material, chance: Random) -> tuple[Tokens, GroupTargets]:
    """A short document with some of the table's rows, and where their cells are."""
    count = min(chance.randint(1, _MOST_ROWS), len(material.leads))
    first = chance.randint(0, len(material.leads) - count)
    rows = range(first, first + count)
    table = _Table(group, choose_tracks(group, material, rows, chance), chance)
    table.add_lines(_some(material.before, chance))
    if chance.random() < 0.4:
        table.add_summary(material)
    table.add_headings()
    keeps_between = chance.random() < 0.35
    for number, row in enumerate(rows):
        table.add_row(number)
        if keeps_between:
            table.add_lines(material.between[row])
        if chance.random() < 0.04:
            table.add_lines(material.before[:3])
            table.add_headings()
    if chance.random() < 0.7:
        table.add_totals([text for line in material.after[:6] for _, text in line[:1]])
    table.add_lines(_some(material.after, chance))
    tokens, places = typeset(table.cells, chance.uniform(0.5, 4), chance.uniform(1.05, 1.9))
    targets = []
    for number, row in enumerate(rows):
        own = [places.get(table.owners.get((number, cell))) for cell in range(len(group.cells))]
        lead = own[material.leads[row]]
        start = ((Span(lead[0].start, lead[0].start + 1),),) if lead else None
        targets.append(RowTarget(tuple((each,) if each else () for each in own), start))
    return tokens, GroupTargets(tuple(targets), ())


def _some(lines: Sequence[Line], chance: Random) -> list[Line]:
    kept = chance.sample(range(len(lines)), min(chance.randint(0, 7), len(lines)))
    return [lines[each] for each in sorted(kept)]


class _Table:
    def __init__(self, group: Group, tracks: list[Track], chance: Random) -> None:
        self.group, self.tracks, self.chance = group, tracks, chance
        self.cells: list[Typed] = []
        # By row and cell, the row that printed it.
        self.owners: dict[tuple[int, int], tuple[int, int]] = {}
        self.line, self.lefts, self.rights = 0, [], []
        self.shares, self.read_together = chance.random() < 0.7, chance.random() < 0.5
        gap, right = chance.uniform(0.9, 2.2) ** 2, 0.0
        for track in tracks:
            left = (
                right + len(track.joint) if track.joint else right + gap * chance.uniform(0.7, 1.6)
            )
            own = min(track.width, 8) if track.side else track.width
            right = left + max(own, len(track.heading) * (not track.joint))
            self.lefts.append(left)
            self.rights.append(right)
        self.width = max(right, 40)

    def add_lines(self, lines: Sequence[Line]) -> None:
        for line in lines:
            end = -3.0
            for left, text in line:
                self.cells.append(
                    Typed(self.line, start := max(left * self.width, end + 3), text[:60])
                )
                end = start + len(text[:60])
            self.line += 1

    def add_headings(self) -> None:
        if self.chance.random() < 0.1:
            return
        upper = self.chance.random() < 0.3
        for at, track in enumerate(self.tracks):
            if not track.joint:
                self._add(at, self.line, track.heading.upper() if upper else track.heading)
        self.line += 1

    def add_row(self, row: int) -> None:
        for side in (-1, 0, 1):
            height, end = 0, 0.0
            for at, track in enumerate(self.tracks):
                if track.side != side or not (lines := track.texts[row]):
                    continue
                if track.cell is not None:
                    same = self.shares and side < 0 and row and lines == track.texts[row - 1]
                    key = row, track.cell
                    self.owners[key] = self.owners[row - 1, track.cell] if same else key
                    if same:
                        continue
                end = self._add_cell(at, row, end)
                height = max(height, len(lines))
            self.line += height

    def _add_cell(self, at: int, row: int, end: float) -> float:
        """`end` is that of the line's text so far. Return the new one."""
        track = self.tracks[at]
        owner, part = (
            None if track.cell is None else (row, track.cell),
            slice(len(track.sign), None),
        )
        for down, text in enumerate(track.texts[row]):
            text = track.sign + text
            left = max(self._left(at, text), end + 1)
            if track.joint and end:
                self.cells.append(Typed(self.line, end + (track.joint != "-"), "-"))
                left = end + len(track.joint)
            lower = down * self.read_together
            self.cells.append(Typed(self.line + down - lower, left, text, owner, part, lower))
        return left + len(track.sign + track.texts[row][0])

    def add_summary(self, material: Material) -> None:
        """Sums among the lines of a heading or a foot, which are no rows."""
        chance, lines = self.chance, []
        texts = [text[:18] for line in material.before + material.after for _, text in line]
        sums = [text for each in material.columns for text in each.texts if SUM.fullmatch(text)]
        left = chance.uniform(0.3, 0.75)
        for _ in range(chance.randint(1, 4) if texts and sums else 0):
            others = [
                (chance.uniform(0, left), chance.choice(texts)) for _ in range(chance.randint(0, 3))
            ]
            lines.append(
                [*sorted(others), (left, chance.choice(texts)), (left + 0.2, chance.choice(sums))]
            )
        self.add_lines(lines)

    def add_totals(self, captions: Sequence[str]) -> None:
        for at, track in enumerate(self.tracks):
            field = None if track.cell is None else self.group.cells[track.cell]
            if field and field.type == "amount":
                values = (field.read(text) for lines in track.texts for text in lines)
                total = sum(map(Decimal, filter(None, values)), Decimal())
                self._add(at, self.line, track.sign + written(field, total))
        if captions:
            caption = re.sub(r"\S*\d\S*", "", self.chance.choice(captions)).strip()[:12]
            self.cells.append(Typed(self.line, 0, " ".join(caption.split())))
        self.line += 1

    def _left(self, at: int, text: str) -> float:
        return self.rights[at] - len(text) if self.tracks[at].to_right else self.lefts[at]

    def _add(self, at: int, line: int, text: str) -> None:
        self.cells.append(Typed(line, max(self._left(at, text), 0), text))
