"""Text set in blocks, which are put under and beside each other and then onto pages."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple, Self

from reportlab.pdfbase.pdfmetrics import stringWidth

from docgraph.formats.segments import is_unspaced
from docgraph.samples.sheet import BODY, FONTS, Style
from docgraph.samples.varied.marks import CLOSE, HAN, OPENING, bare

# A space at which no line breaks.
TIE = "\u00a0"
_UNBROKEN = re.compile(rf" *(?:[{OPENING}]?[{HAN}]{CLOSE}?|(?:(?![{OPENING}][{HAN}])[^ {HAN}])+)")
_SHARE_OF_SPARE = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Run(NamedTuple):
    """Text on one line, in points from the top left. With no text, it is a rule."""

    left: float
    top: float
    width: float
    text: str = ""
    font: str = ""
    size: float = 0.0


@dataclass
class Block:
    width: float = 0.0
    height: float = 0.0
    parts: list[tuple[float, float, "Block | Run"]] = field(default_factory=list)
    # What is repeated above it if it opens a page.
    heading: "Block | None" = None

    def add(self, part: "Block", left: float, top: float) -> Self:
        if part.parts:
            self.parts.append((left, top, part))
            self.width = max(self.width, left + part.width)
        self.height = max(self.height, top + part.height)
        return self

    def runs(self, left: float = 0.0, top: float = 0.0) -> Iterator[Run]:
        for across, down, part in self.parts:
            if isinstance(part, Block):
                yield from part.runs(left + across, top + down)
            else:
                yield Run(left + across, top + down, *part[2:])


class Leaf(NamedTuple):
    """A page that has been set."""

    width: float
    height: float
    runs: list[Run]


class _Widths(dict[str, float]):
    def __init__(self, font: str) -> None:
        self.font = font

    def __missing__(self, character: str) -> float:
        letter = unicodedata.normalize("NFKD", character)[0]
        if not bare(character) or is_unspaced(character):
            self[character] = float(len(bare(character)))
        else:
            self[character] = stringWidth(letter if letter.isascii() else "o", self.font, 1)
        return self[character]


_widths = cache(_Widths)


def text_width(text: str, font: str, size: float) -> float:
    return size * sum(map(_widths(font).__getitem__, text))


@dataclass(frozen=True)
class Pen:
    family: str
    size: float
    leading: float
    capitals: bool = False

    def scaled(self, factor: float) -> Self:
        return replace(self, size=self.size * factor)

    def measure(self, text: str, style: Style = BODY) -> float:
        """The width of a text's longest line."""
        font, size = FONTS[self.family][style.bold], self.size * style.size
        lines = (text.upper() if self.capitals else text).split("\n")
        return max(text_width(line, font, size) for line in lines)

    def text(self, text: str, width: float, style: Style = BODY) -> Block:
        """Wrapped lines. A word that is longer than `width` makes the block wider."""
        font, size = FONTS[self.family][style.bold], self.size * style.size
        block = Block()
        for given in (text.upper() if self.capitals else text).split("\n"):
            for line, length in _wrapped(given, font, size, width):
                left = max(width - length, 0) * _SHARE_OF_SPARE[style.align]
                top = block.height + size * (self.leading - 1) / 2
                run = Run(0, 0, length, line.replace(TIE, " "), font, size)
                block.parts.append((left, top, run))
                block.width = max(block.width, left + length)
                block.height += size * self.leading
        return block

    def row(self, cells: Iterable[tuple[str, float, Style]], level: float = 0.0) -> Block:
        """Texts side by side, each with its width."""
        return self.beside([(self.text(*cell), cell[1]) for cell in cells], level)

    def beside(self, columns: Sequence[tuple[Block, float]], level: float = 0.0) -> Block:
        """Blocks with their widths. At `level` 0 their tops line up, and at 1 their bottoms."""
        height = max(column.height for column, _ in columns)
        block, left = Block(), 0.0
        for column, width in columns:
            if column.parts:
                indent = min(across for across, _, _ in column.parts)
                # What ran over pushes its neighbour along.
                start = max(left, block.width + 0.6 * self.size - indent) if block.parts else left
                block.add(column, start, (height - column.height) * level)
            left += width
        return block

    def gap(self, lines: float = 1.0) -> Block:
        return Block(height=lines * self.size * self.leading)

    def rule(self, width: float) -> Block:
        return Block(width, 0.5 * self.size, [(0.0, 0.25 * self.size, Run(0, 0, width))])


def _wrapped(text: str, font: str, size: float, width: float) -> Iterator[tuple[str, float]]:
    if not text.strip():
        return
    if (length := text_width(text, font, size)) <= width + 0.01:
        yield text, length
        return
    line, length = "", 0.0
    for word in _UNBROKEN.findall(text):
        more = text_width(word, font, size)
        if line and length + more > width + 0.01:
            yield line, length
            word = word.lstrip(" ")
            line, length, more = "", 0.0, text_width(word, font, size)
        line, length = line + word, length + more
    yield line, length


def stack(blocks: Iterable[Block]) -> Block:
    whole = Block()
    for block in blocks:
        whole.add(block, 0.0, whole.height)
    return whole


def indented(block: Block, left: float) -> Block:
    return Block().add(block, max(left, 0.0), 0.0)


def paginate(
    blocks: Iterable[Block],
    size: tuple[float, float],
    margin: float,
    header: Callable[[int], Block],
    footer: Callable[[int], Block],
) -> list[Leaf]:
    """Fill pages. `header` and `footer` are given the page's number; the first has no header."""
    width, height = size
    pages = [(Block(), footer(1))]
    for block in blocks:
        body, foot = pages[-1]
        if block.parts and body.height + block.height > height - 1.6 * margin - foot.height:
            number = len(pages) + 1
            body = stack([header(number), block.heading or Block()])
            pages.append((body, footer(number)))
        body.add(block, 0.0, body.height)
    leaves = []
    for body, foot in pages:
        body.add(foot, 0.0, max(body.height, height - 1.5 * margin - foot.height))
        whole = max(width, body.width + 1.2 * margin), max(height, body.height + 1.2 * margin)
        leaves.append(Leaf(*whole, list(body.runs(margin, margin))))
    return leaves
