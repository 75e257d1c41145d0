"""An address beside another, or beside a list of captions and values."""

import bisect
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import regex

from docgraph.reading.order.placed import (
    AMOUNT,
    CAPTIONED,
    WORDY,
    Line,
    Placed,
    into_columns,
    into_lines,
    is_stacked,
)

_LEAST_LINES, _MOST_LINES = 3, 10
# Blocks that are out of step put their lines between each other's.
_LINES_BACK = 3
_POSTCODE = regex.compile(
    r"(?<![\d/.#])(?<!\d[- ])\b(?:\d{4,6}(?:-\d{3,4})?|\d{2,3}[- ]\d{2,4})\b(?![-/.:]?\d| \d)"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]\b"
)
_STREET = regex.compile(r"^\d{1,3}\w?,? \p{L}|\p{L}[.,]? \d{1,3}\w?$|\d号")
_HEADING = regex.compile(
    r"(?i)(?:(?:bill|ship|sold|deliver|remit|invoice|pay|send)\w* (?:to|from|by)"
    r"|[\w ]*(?:add?ress\w*|anschrift|indirizzo|dirección|地址|住所)[\w ]*) ?[:：]?"
)


class _Stack(NamedTuple):
    numbers: list[int]
    items: list[Placed]


def addresses_in_turn(lines: list[Line]) -> Iterator[Line]:
    done = 0
    for start, stop, addresses in _bands(lines):
        blocks = _blocks(lines[start:stop], addresses)
        if len(blocks) > 1:
            yield from lines[done:start]
            for block in blocks:
                yield from into_lines(block)
            done = stop
    yield from lines[done:]


def _bands(lines: list[Line]) -> list[tuple[int, int, list[Placed]]]:
    """Ranges of lines that hold addresses, each with its addresses' segments."""
    bands: list[tuple[int, int, list[Placed]]] = []
    for numbers, items in _stacks(lines):
        if _is_address(items):
            start, stop, addresses = numbers[0], numbers[-1] + 1, list[Placed]()
            if bands and bands[-1][1] > start:
                start, end, addresses = bands.pop()
                stop = max(stop, end)
            addresses += items
            bands.append((start, stop, addresses))
    return bands


def _stacks(lines: list[Line]) -> list[_Stack]:
    stacks: list[_Stack] = []
    by_last: dict[int, _Stack] = {}
    for number, line in enumerate(lines):
        for item in line:
            above = _above(item, lines[max(number - _LINES_BACK, 0) : number])
            if (stack := by_last.pop(id(above), None)) is None:
                stacks.append(stack := _Stack([], []))
            stack.numbers.append(number)
            stack.items.append(item)
            by_last[id(item)] = stack
    return stacks


def _above(item: Placed, lines: list[Line]) -> Placed | None:
    for line in reversed(lines):
        place = bisect.bisect_left(line, item.box.right, key=lambda other: other.box.left)
        if place and line[place - 1].box.right > item.box.left:
            return line[place - 1] if is_stacked(line[place - 1], item) else None
    return None


def _is_address(items: list[Placed]) -> bool:
    if not _LEAST_LINES <= len(items) <= _MOST_LINES:
        return False
    first, *rest = (item.text for item in items)
    if any(AMOUNT.search(item.text) for item in items) or any(i.is_caption for i in items[1:]):
        return False
    worded = [text for text in rest if WORDY.search(text)]
    if 2 * len(worded) < len(rest) or not WORDY.search(first):
        return False
    if _HEADING.fullmatch(first) and not any(map(CAPTIONED.search, rest[:1])):
        return True
    plain = [text for text in rest if not CAPTIONED.search(text)]
    # The cells of a table's column are alike, and the lines of an address are not.
    shapes = [_shape(text) for text in plain if _POSTCODE.search(text) or _STREET.search(text)]
    return (
        len(set(shapes)) == len(shapes) <= 4
        and any(map(_POSTCODE.search, plain))
        and (len(shapes) > 1 or items[0].is_caption)
    )


def _shape(text: str) -> str:
    return regex.sub(r"\d", "9", regex.sub(r"\D+", "a", text))


def _blocks(band: list[Line], addresses: list[Placed]) -> list[list[Placed]]:
    """The band's blocks from left to right, or none if its rows may mean something."""
    marked = set(map(id, addresses))
    parts: list[tuple[bool, list[Placed]]] = []
    for column in into_columns(itertools.chain(*band)):
        is_address = not marked.isdisjoint(map(id, column))
        if is_address or not parts or parts[-1][0]:
            parts.append((is_address, []))
        parts[-1][1].extend(column)
    height = max(len(items) for is_address, items in parts if is_address)
    blocks: list[list[Placed]] = []
    caption: list[Placed] = []
    for number, (is_address, items) in enumerate(parts, 1):
        if is_address:
            blocks.append(caption + items)
            caption = []
        elif len(items) == 1 and number < len(parts) and WORDY.search(items[0].text):
            caption = items
        elif _stands_alone(into_lines(items), height, is_last=number == len(parts)):
            blocks.append(items)
        else:
            return []
    return blocks


def _stands_alone(lines: list[Line], height: int, is_last: bool) -> bool:
    """Whether text beside an address of so many lines has its own captions, or needs none."""

    def has_colon(line: Line) -> bool:
        return bool(CAPTIONED.search(line[0].text)) or (line[0].is_caption and len(line) > 1)

    def is_pair(line: Line) -> bool:
        return len(line) == 2 and WORDY.search(line[0].text) is not None

    if 2 * sum(map(has_colon, lines)) >= len(lines):
        return True
    if 2 * sum(any(AMOUNT.search(item.text) for item in line) for line in lines) >= len(lines):
        return False
    if 2 * sum(map(is_pair, lines)) > len(lines) > 1:
        return True
    # On the left, these could be the captions of the address's lines.
    return is_last and len(lines) <= height - 2 and WORDY.search(lines[0][0].text) is not None
