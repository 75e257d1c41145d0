"""Marks that a value carries in its text, through templates, wrapping and misreading.

Each word of a value stands between two private-use characters, of which the first tells which
value it is. They have no width, and are taken out when the page is read or drawn.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FIRST = 0xE000
CLOSE = "\uf8ff"
OPENING = "\ue000-\uf8fe"
MARKER = OPENING + CLOSE
HAN = "\u3001-\u303f\u4e00-\u9fff\uff01-\uff60"

_MARKERS = re.compile(f"[{MARKER}]")
_PIECE = re.compile(rf"[{HAN}]|[^\s{HAN}]+")
_MARKED = re.compile(f"([{OPENING}])([^{CLOSE}]*){CLOSE}")


class Mark(NamedTuple):
    """One printing of a value. A cell has no `field`; a text's `value` is whatever is printed."""

    field: str | None
    value: str | None = None


def opening(number: int) -> str:
    return chr(_FIRST + number)


def marked(text: str, number: int) -> str:
    start = opening(number)
    return _PIECE.sub(lambda piece: f"{start}{piece[0]}{CLOSE}", text)


def bare(text: str) -> str:
    return text if text.isascii() else _MARKERS.sub("", text)


def pieces(text: str) -> Iterator[tuple[int, int, int]]:
    """The number of each marked piece, and its start and stop in the bare text."""
    for count, match in enumerate(_MARKED.finditer(text)):
        start = match.start() - 2 * count
        yield ord(match[1]) - _FIRST, start, start + len(match[2])
