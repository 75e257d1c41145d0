"""Choosing a table's columns by chance: which, in what order, and how each is written."""

import re
import textwrap
from contextlib import suppress
from datetime import date
from decimal import Decimal
from random import Random
from string import ascii_letters
from typing import NamedTuple

from docgraph.fields.schema import Field, Group
from docgraph.training.relaying.material import Column, Material

_DATES = {
    "DMY": ("{d:02}/{m:02}/{y}", "{d}/{m}/{Y}", "{d:02}.{m:02}.{Y}", "{d} {b} {Y}", "{d}-{b}-{y}"),
    "MDY": ("{m:02}/{d:02}/{y}", "{m}/{d}/{y}", "{m:02}/{d:02}/{Y}", "{m}/{d}/{Y}", "{b} {d}, {Y}"),
}
_ISO_DATE = "{Y}-{m:02}-{d:02}"
SUM = re.compile(r"[$€£¥]?-?[\d.,]*\d[.,]\d\d")


class Track(NamedTuple):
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


def choose_tracks(group: Group, material: Material, rows: range, chance: Random) -> list[Track]:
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
    field = group.cells[sums[0].cell] if len(sums) == 1 and sums[0].cell is not None else None
    # A code such as 1.2.10 is printed as a sum is.
    if field and field.type == "amount" and counts:
        values = map(field.read, sums[0].texts)
        pairs = zip(values, counts[0].texts, strict=True)
        prices = [Decimal(value or 0) / max(int(count), 1) for value, count in pairs]
        texts = [written(field, round(price, 2)) for price in prices]
        made += [(sums[0].left - 0.05, texts)] * 2
    chosen = {left: texts for left, texts in made if chance.random() < 0.25}
    return [Column(None, left, left, 0, texts) for left, texts in chosen.items()]


def written(field: Field, number: Decimal) -> str:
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
    plain = [word for word in words if not SUM.fullmatch(word) and "/" not in word]
    if plain and any(" " in text for text in texts) and chance.random() < 0.5:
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
    return "sum" if SUM.fullmatch(max(column.texts, key=len)) else None


def _shuffled(group: Group, columns: list[Column], chance: Random) -> list[Column]:
    """Dates keep their order, and so do sums: little else tells a start from an end."""
    spread = chance.choice([0.03, 0.15, 0.3, 0.6])
    moved = sorted(columns, key=lambda each: each.left + chance.gauss(0, spread))
    columns = sorted(columns, key=lambda each: each.left)
    dates = [each for each in columns if _kind(group, each) == "date"]
    dates.sort(key=lambda each: each.cell or 0)
    in_order = {"date": iter(dates), "sum": (c for c in columns if _kind(group, c) == "sum")}
    return [next(in_order[kind]) if (kind := _kind(group, each)) else each for each in moved]


def _track(group: Group, column: Column, dates: float, sign: str, chance: Random) -> Track:
    field = None if column.cell is None else group.cells[column.cell]
    kind, texts, side = _kind(group, column), column.texts, column.side
    if kind == "sum":
        texts = [text.lstrip("$€£¥") for text in texts]
    elif field and kind == "date" and dates < 0.6:
        forms = date_forms(field)
        texts = [date_in_form(field, text, forms[int(dates / 0.6 * len(forms))]) for text in texts]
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
    return Track(column.cell, heading, lines, side, to_right, sign * (kind == "sum"))


def date_forms(field: Field) -> list[str]:
    return [*_DATES.get(field.date_order, ()), _ISO_DATE]


def date_in_form(field: Field, text: str, form: str) -> str:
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
