"""What a worker is asked to do, and what it replies."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from docgraph.reading.looks import Look
from docgraph.reading.options import ReadOptions

if TYPE_CHECKING:
    from docgraph.reading.reader import Reader


class Order(NamedTuple):
    # Tells this reading of the file from any other.
    token: int
    reader: "Reader"
    path: Path
    words: Path | None
    options: ReadOptions
    looks: tuple[Look, ...]
    # By index: the packed page if it is only to be drawn, or None if it is to be read.
    pages: dict[int, bytes | None]
    # If only some of the file's pages are wanted, their indices. `pages` then counts among them.
    chosen: tuple[int, ...] | None = None


class Opened(NamedTuple):
    pages: int
    encrypted: bool


class PageRead(NamedTuple):
    page: int
    packed: bytes


class PageDone(NamedTuple):
    page: int
    # Pickled, by the look's place in the order.
    sights: dict[int, bytes]


Reply = Opened | PageRead | PageDone
