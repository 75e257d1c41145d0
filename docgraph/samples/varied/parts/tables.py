"""Tables of any shape.

A shape is a row's template: its lines are parted by `¶` and their columns by `¦`, and `{name}` is
a cell. What stands in square brackets is left out if one of its cells is empty.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from docgraph.samples.sheet import Align, Style
from docgraph.samples.varied.blocks import Block, Pen, stack
from docgraph.samples.varied.writer import Writer

# Cell name -> text.
Entry = dict[str, str]

_CELL = re.compile(r"\{(\w+)\}")
_OPTIONAL = re.compile(r"\[([^]]*)\]")
_WORDY = re.compile(r"\{(?:description|article_code|date|end_date|note|unit|position|name)\}")


@dataclass(frozen=True)
class Look:
    """`gutter` is in sizes of the type, and `padding` in lines."""

    gutter: float = 1.0
    padding: float = 0.0
    numbers: Align = "right"
    # Where a short cell stands beside a wrapped one, from 0 at the top to 1.
    level: float = 0.0
    # Whether the room that is over goes to all columns, and not only to the description.
    even: bool = False
    ruled: bool = False
    # The share of the width that the description gets, even if the type must shrink for it.
    least_for_text: float = 0.28


def cells_of(shape: str) -> list[str]:
    return _CELL.findall(shape)


def set_table(
    w: Writer,
    pen: Pen,
    shape: str,
    heading: Entry | None,
    entries: Sequence[Entry],
    width: float,
    look: Look,
) -> list[Block]:
    """The heading, if any, and a block for each entry. Lines with as many columns share them."""
    lines = [line.split("¦") for line in shape.split("¶")]
    rows = [[[_filled(column, entry) for column in line] for line in lines] for entry in entries]
    heads = [[_joined(column, heading or {}) for column in line] for line in lines]
    grids, tightest, whole = {}, 1.0, w.chance(0.7)
    for count in {len(line) for line in lines}:
        templates = ["".join(cs) for cs in zip(*_of_length(lines, count), strict=True)]
        texts = [line for row in rows for line in _of_length(row, count)]
        for line in _of_length(heads, count):
            texts.append(line if whole else [text.replace(" ", "\n") for text in line])
        needs = [max(map(pen.measure, column)) * 1.08 for column in zip(*texts, strict=True)]
        wide = next((i for i, text in enumerate(templates) if "{description}" in text), None)
        if wide is not None:
            needs[wide] = min(needs[wide], look.least_for_text * width)
        tightest = min(tightest, width / (sum(needs) + look.gutter * pen.size * (count - 1) + 1))
        grids[count] = templates, needs, wide
    pen = pen.scaled(tightest)
    gutter = look.gutter * pen.size
    columns = {}
    for count, (templates, needs, wide) in grids.items():
        spare = width - tightest * sum(needs) - gutter * (count - 1)
        shares = [float(look.even or wide is None) * bool(need) for need in needs]
        shares[wide or 0] += count if wide is not None or not look.even else 0.1
        aligns: list[Align] = [
            "left" if _WORDY.search(text) or (index == 0 and count > 1) else look.numbers
            for index, text in enumerate(templates)
        ]
        if count == 1 and "{amount}" not in templates[0]:
            aligns = ["left"]
        columns[count] = [
            (need * tightest + spare * share / sum(shares), align)
            for need, share, align in zip(needs, shares, aligns, strict=True)
        ]

    def set_row(row: list[list[str]], bold: bool = False) -> Block:
        return stack(
            pen.beside(
                [
                    (pen.text(text, room, Style(bold=bold, align=align)), room + gutter)
                    for text, (room, align) in zip(line, columns[len(line)], strict=True)
                ],
                look.level,
            )
            for line in row
        )

    after = [pen.gap(look.padding), *[pen.rule(width)] * look.ruled]
    top = None
    if heading:
        top = stack([set_row(heads, w.chance(0.6)), *[pen.rule(width)] * w.chance(0.7), after[0]])
    repeated = top if w.chance(0.8) else None
    body = [replace(stack([set_row(row), *after]), heading=repeated) for row in rows]
    return [top, *body] if top else body


def _of_length(lines: list[list[str]], count: int) -> list[list[str]]:
    return [line for line in lines if len(line) == count]


def _filled(template: str, entry: Entry) -> str:
    def optional(match: re.Match[str]) -> str:
        return match[1] if all(map(entry.get, cells_of(match[1]))) else ""

    template = _OPTIONAL.sub(optional, template)
    if not all(map(entry.get, cells_of(template))):
        # A sign such as "x" or "@" needs the cells on both its sides.
        return _joined(template, entry)
    return _CELL.sub(lambda match: entry[match[1]], template).rstrip(" ")


def _joined(template: str, entry: Entry) -> str:
    return " ".join(filter(None, map(entry.get, cells_of(template))))
