"""Set text down the pages of a PDF, in the fonts that every PDF reader has."""

import io
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

FONTS = {
    "sans": ("Helvetica", "Helvetica-Bold"),
    "serif": ("Times-Roman", "Times-Bold"),
    "mono": ("Courier", "Courier-Bold"),
}
Align = Literal["left", "centre", "right"]


@dataclass(frozen=True)
class Style:
    size: float = 1.0  # as a multiple of the body text's
    bold: bool = False
    align: Align = "left"


BODY = Style()
BOLD = Style(bold=True)
RIGHT = Style(align="right")
SMALL = Style(size=0.8)


class Sheet:
    """A PDF being written from the top. Paper, margin and type size are drawn from `rng`."""

    def __init__(self, rng: random.Random) -> None:
        self.width, self.height = rng.choice([A4, LETTER])
        self.margin = rng.uniform(48, 80)
        self.span = self.width - 2 * self.margin
        self.y = self.height - self.margin
        self.fonts = FONTS[rng.choice(["sans", "sans", "serif", "serif", "mono"])]
        self.size = rng.uniform(9.5, 11.5)
        self.leading = rng.uniform(1.3, 1.55)
        self._buffer = io.BytesIO()
        # `invariant` leaves out the time and the random ID, so that a seed gives the same bytes.
        self.canvas = Canvas(self._buffer, pagesize=(self.width, self.height), invariant=True)

    def text(self, text: str, style: Style = BODY, after: float = 0.6) -> None:
        """A wrapped paragraph, which may run onto the next page. `after` is in lines."""
        for line in self.wrap(text, style, self.span):
            self._make_room(self.step(style))
            self.y -= self.step(style)
            self.draw(line, style, self.margin, self.span, self.y)
        self.gap(after)

    def row(self, cells: Sequence[tuple[str, float, Style]], boxed: bool = False) -> None:
        """Cells side by side, each with its share of the width."""
        pad = 5 if boxed else 2
        wrapped = [self.wrap(text, style, share * self.span - 12) for text, share, style in cells]
        step = max(self.step(style) for _, _, style in cells)
        height = max(map(len, wrapped)) * step + 2 * pad
        self._make_room(height)
        left = self.margin
        for lines, (_, share, style) in zip(wrapped, cells, strict=True):
            width = share * self.span
            for number, line in enumerate(lines):
                y = self.y - pad - (number + 0.75) * step
                self.draw(line, style, left + 5 * boxed, width - 10 * boxed, y)
            if boxed:
                self.canvas.rect(left, self.y - height, width, height)
            left += width
        self.y -= height

    def band(self, text: str, colour: tuple[float, float, float]) -> None:
        """Large white text on a coloured bar."""
        style = Style(1.9, bold=True, align="centre")
        height = (len(self.wrap(text, style, self.span)) + 0.6) * self.step(style)
        self.canvas.setFillColorRGB(*colour)
        self.canvas.rect(self.margin - 8, self.y - height, self.span + 16, height, stroke=0, fill=1)
        self.canvas.setFillGray(1)
        self.text(text, style, after=2)
        self.canvas.setFillGray(0)

    def rule(self) -> None:
        self.canvas.line(self.margin, self.y, self.margin + self.span, self.y)
        self.gap(0.6)

    def gap(self, lines: float = 1) -> None:
        self.y -= lines * self.step(BODY)

    def new_page(self) -> None:
        number = f"Page {self.canvas.getPageNumber()}"
        self.draw(number, Style(0.8, align="centre"), self.margin, self.span, self.margin / 2)
        self.canvas.showPage()
        self.y = self.height - self.margin

    def finish(self) -> bytes:
        if self.canvas.getPageNumber() > 1:
            self.new_page()
        self.canvas.save()
        return self._buffer.getvalue()

    def step(self, style: Style) -> float:
        return self.size * style.size * self.leading

    def wrap(self, text: str, style: Style, width: float) -> list[str]:
        return simpleSplit(text, self.fonts[style.bold], self.size * style.size, width)

    def draw(self, line: str, style: Style, left: float, width: float, y: float) -> None:
        self.canvas.setFont(self.fonts[style.bold], self.size * style.size)
        spare = width - self.canvas.stringWidth(line)
        indent = {"left": 0, "centre": spare / 2, "right": spare}[style.align]
        self.canvas.drawString(left + indent, y, line)

    def _make_room(self, height: float) -> None:
        if self.y - height < self.margin:
            self.new_page()
