"""Laying a table's material out by chance."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from random import Random
from string import ascii_letters
from typing import NamedTuple

from docgraph.fields.schema import Field, Group
from docgraph.fields.tokens import Span, Tokens
from docgraph.training.relaying.material import Column, Line, Material
from docgraph.training.relaying.sheet import Typed, typeset
from docgraph.training.row_targets import GroupTargets, RowTarget

_MOST_ROWS = 7
_DATES = {
    "DMY": ("{d:02}/{m:02}/{y}", "{d}/{m}/{Y}", "{d:02}.{m:02}.{Y}", "{d} {b} {Y}", "{d}-{b}-{y}"),
    "MDY": ("{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m:02}/{d:02}/{Y}", "{m}/{d}/{Y}", "{b} {d}, {Y}"),
}
_ISO_DATE = "{Y}-{m:02}-{d:02}"
_SUM = re.compile(r"[$€£¥]?-?[\d.,]*\d[.,]\d\d")


class _Track(NamedTuple):
    """A column as it is to be printed."""

    cell: int | None
    heading: str
    # By row, its lines.
    texts: list[list[str]]
    side: int
    to_right: bool
    # What is printed before each text, and what joins it to the track before, as in a range.
    sign: str = ""
    joint: str | None = None

    @property
    def width(self) -> int:
        return len(self.sign) + max((len(line) for text in self.texts for line in text), default=0)


def relaid(group: Group, material: Material, chance: Random) -> tuple[Tokens, GroupTargets]:
    """A short document with some of the table's rows, and where their cells are."""
    count = min(chance.randint(1, _MOST_ROWS), len(material.leads))
    first = chance.randint(0, len(material.leads) - count)
    rows = range(first, first + count)
    table = _Table(group, _tracks(group, material, rows, chance), chance)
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


def _tracks(group: Group, material: Material, rows: range, chance: Random) -> list[_Track]:
    dropped, flat = chance.choice([0.1, 0.3, 0.6]), chance.random() < 0.5
    columns = [
        each._replace(texts=each.texts[rows.start : rows.stop], side=0 if flat else each.side)
        for each in sorted(material.columns, key=lambda each: each.left)
        if each.cell is not None or chance.random() > dropped
    ]
    columns = [each for each in columns if any(each.texts)]
    columns = _shuffled(group, columns + _decoys(group, columns, material, chance), chance)
    leads = {material.leads[row] for row in rows}
    dates, sign = chance.random(), chance.choice(["", "", "$", "$", "€"])
    words = [word for each in material.columns for text in each.texts for word in text.split()]
    columns = [_reworded(group, each, each.cell in leads, words, chance) for each in columns]
    tracks = [_track(group, each, dates, sign, chance) for each in columns]
    ends = [at for at, each in enumerate(columns) if _kind(group, each) == "date"]
    if ends[1:] and tracks[ends[0]].side == tracks[ends[1]].side and chance.random() < 0.85:
        joint = chance.choice([None, None, None, "-", "-", " - "])
        tracks.insert(ends[0] + 1, tracks.pop(ends[1])._replace(joint=joint))
    return tracks


def _decoys(
    group: Group, columns: list[Column], material: Material, chance: Random
) -> list[Column]:
    """Columns that other layouts have: a row count, small numbers, a remark, a date, a price."""
    rows, first = range(len(columns[0].texts)), chance.choice([1, 1, chance.randint(2, 40)])
    made = [
        (0.0, [str(first + row) for row in rows]),
        (chance.random(), [str(chance.randint(1, 4)) for _ in rows]),
    ]
    remarks = [text for line in material.before + material.after for _, text in line]
    for _ in range(2 if remarks else 0):
        pair = [" ".join(chance.choice(remarks).split()[:4]) for _ in range(2)]
        made.append((chance.random(), chance.choices(pair, [5, 1], k=len(rows))))
    if dates := [each for each in columns if _kind(group, each) == "date"]:
        made.append((1.0, [max(dates[0].texts)] * len(rows)))
    sums = [each for each in columns if _kind(group, each) == "sum"]
    counts = [c for c in columns if c.cell is not None and all(map(str.isdecimal, c.texts))]
    if len(sums) == 1 and sums[0].cell is not None and counts:
        values = map(group.cells[sums[0].cell].read, sums[0].texts)
        pairs = zip(values, counts[0].texts, strict=True)
        prices = [Decimal(value or 0) / max(int(count), 1) for value, count in pairs]
        texts = [_written(group.cells[sums[0].cell], round(price, 2)) for price in prices]
        made += [(sums[0].left - 0.05, texts)] * 2
    chosen = {left: texts for left, texts in made if chance.random() < 0.25}
    return [Column(None, left, left, 0, texts) for left, texts in chosen.items()]


def _written(field: Field, number: Decimal) -> str:
    marks = str.maketrans(".,", ",.") if field.decimal_mark == "," else {}
    return f"{number:,f}".translate(marks)


def _code(chance: Random) -> str:
    """Letters, digits and marks, as in a size, a time or an article's number."""
    parts = [
        chance.choice([str(chance.randint(1, 99)), chance.choice(ascii_letters)])
        + chance.choice(["", "", "", *"-:/."])
        for _ in range(chance.randint(1, 4))
    ]
    return "".join(parts).rstrip("/.")


def _reworded(
    group: Group, column: Column, leads: bool, words: list[str], chance: Random
) -> Column:
    """A text is told by its column, not by its words; and one may head several rows."""
    if column.cell is None or group.cells[column.cell].type != "text":
        return column
    texts, side = list(column.texts), -1 if not leads and chance.random() < 0.2 else column.side
    plain = [word for word in words if not _SUM.fullmatch(word) and "/" not in word]
    if plain and chance.random() < 0.5:
        for row, own in enumerate(map(str.split, texts)):
            for _ in range(chance.randint(0, 3) if own else 0):
                word = chance.choice(plain) if chance.random() < 0.6 else _code(chance)
                word = f"({word})" if chance.random() < 0.1 else word
                own.insert(chance.choice([0, len(own)]), word + chance.choice([""] * 9 + [*"-:,"]))
            texts[row] = " ".join(own)
    for row in range(1, len(texts)):
        if side < 0 and chance.random() < 0.4:
            texts[row] = texts[row - 1]
    return column._replace(texts=texts, side=side)


def _kind(group: Group, column: Column) -> str | None:
    if column.cell is not None and group.cells[column.cell].type == "date":
        return "date"
    return "sum" if _SUM.fullmatch(max(column.texts, key=len)) else None


def _shuffled(group: Group, columns: list[Column], chance: Random) -> list[Column]:
    """Dates keep their order, and so do sums: little else tells a start from an end."""
    spread = chance.choice([0.03, 0.15, 0.3, 0.6])
    moved = sorted(columns, key=lambda each: each.left + chance.gauss(0, spread))
    columns = sorted(columns, key=lambda each: each.left)
    dates = [each for each in columns if _kind(group, each) == "date"]
    dates.sort(key=lambda each: each.cell or 0)
    in_order = {"date": iter(dates), "sum": (c for c in columns if _kind(group, c) == "sum")}
    return [next(in_order[kind]) if (kind := _kind(group, each)) else each for each in moved]


def _track(group: Group, column: Column, dates: float, sign: str, chance: Random) -> _Track:
    field = None if column.cell is None else group.cells[column.cell]
    kind, texts, side = _kind(group, column), column.texts, column.side
    if kind == "sum":
        texts = [text.lstrip("$€£¥") for text in texts]
    elif field and kind == "date" and dates < 0.6:
        forms = [*_DATES.get(field.date_order, ()), _ISO_DATE]
        texts = [_date(field, text, forms[int(dates / 0.6 * len(forms))]) for text in texts]
    is_text = field is not None and field.type == "text"
    if is_text and chance.random() < 0.3:
        texts = list(map(chance.choice([str.upper, str.title]), texts))
    wrap = chance.randint(12, 26) if not side and chance.random() < 0.3 else 200
    lines = [
        textwrap.wrap(text, wrap, break_long_words=False, break_on_hyphens=False) for text in texts
    ]
    if field and not is_text:
        lines = [[text] if text else [] for text in texts]
    is_number = max(texts, key=len).isdigit() or kind == "sum"
    to_right = is_number and chance.random() < 0.75
    heading = _heading(column.heading, field, chance)
    return _Track(column.cell, heading, lines, side, to_right, sign * (kind == "sum"))


def _date(field: Field, text: str, form: str) -> str:
    with suppress(ValueError):
        day = date.fromisoformat(field.read(text) or "")
        return form.format(d=day.day, m=day.month, Y=day.year, y=f"{day:%y}", b=f"{day:%b}")
    return text


def _heading(printed: str, field: Field | None, chance: Random) -> str:
    """Another layout may have the same word, the cell's own name, or one that is never seen."""
    unseen = "".join(chance.choices("abcdefghilmnoprstuvw", k=chance.randint(3, 8)))
    name = field.name.replace("_", " ") if field else printed
    [heading] = chance.choices([printed or unseen, name or unseen, unseen], [5, 2, 3])
    return heading if heading == printed else heading.title()


class _Table:
    def __init__(self, group: Group, tracks: list[_Track], chance: Random) -> None:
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
        sums = [text for each in material.columns for text in each.texts if _SUM.fullmatch(text)]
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
                self._add(at, self.line, track.sign + _written(field, total))
        if captions:
            caption = re.sub(r"\S*\d\S*", "", self.chance.choice(captions)).strip()[:12]
            self.cells.append(Typed(self.line, 0, " ".join(caption.split())))
        self.line += 1

    def _left(self, at: int, text: str) -> float:
        return self.rights[at] - len(text) if self.tracks[at].to_right else self.lefts[at]

    def _add(self, at: int, line: int, text: str) -> None:
        self.cells.append(Typed(line, max(self._left(at, text), 0), text))
