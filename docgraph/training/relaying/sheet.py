"""A page that is typed cell by cell, and knows where each labelled one came to stand."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import accumulate, groupby
from typing import NamedTuple

from docgraph.document import Box, Document, Page, Segment, Word
from docgraph.fields.alignment.wrapped import Place
from docgraph.fields.in_context import span_over
from docgraph.fields.tokens import Span, Tokens
from docgraph.formats.segments import segment_from_text


class Typed(NamedTuple):
    """Lines and columns count characters."""

    line: int
    column: float
    text: str
    # Names the labelled cell that `text[part]` is a piece of.
    owner: Hashable = None
    part: slice = slice(None)
    # How many lines lower it is printed than the line that it is read with.
    lower: int = 0


def typeset(
    cells: list[Typed], joining_gap: float, leading: float
) -> tuple[Tokens, dict[Hashable, Place]]:
    """Cells that are nearer than `joining_gap` make one segment, as they would when read."""
    tidied = (each._replace(text=" ".join(each.text.split())) for each in cells)
    cells = sorted((each for each in tidied if each.text), key=lambda each: each[:2])
    width = max(each.column + len(each.text) for each in cells) * 1.06
    step = 1 / max(max(each.line + each.lower for each in cells) + 6, 55)
    lines, pieces, offset = [], defaultdict(list), 0
    for line, on_line in groupby(cells, lambda each: each.line):
        segments = []
        for run in _runs(list(on_line), joining_gap):
            texts = _spaced(run)
            for cell, stop in zip(run, accumulate(map(len, texts)), strict=True):
                first, last, _ = cell.part.indices(len(cell.text))
                start = offset + stop - len(cell.text)
                pieces[cell.owner].append((start + first, start + last))
            top = (line + run[0].lower + 3) * step
            segments.append(_segment(run, "".join(texts), width, top, top + step / leading))
            offset += len(segments[-1].text) + 1
        lines.append(tuple(segments))
    tokens = Tokens(Document("", (Page(600, 800, tuple(lines)),)))
    pieces.pop(None, None)
    return tokens, {owner: _place(tokens, stretches) for owner, stretches in pieces.items()}


def _segment(run: list[Typed], text: str, width: float, top: float, bottom: float) -> Segment:
    """Each cell's words keep their own places, which is all that shows where it begins."""
    words: list[Word] = []
    for cell in run:
        left, right = ((cell.column + at) / width + 0.03 for at in (0, len(cell.text)))
        words += segment_from_text(cell.text, Box(left, top, right, bottom)).words
    return Segment(text, Box.around(word.box for word in words), tuple(words))


def _runs(cells: list[Typed], joining_gap: float) -> list[list[Typed]]:
    runs = [cells[:1]]
    for cell in cells[1:]:
        last = runs[-1][-1]
        if cell.lower == last.lower and cell.column - last.column - len(last.text) < joining_gap:
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs


def _spaced(run: list[Typed]) -> list[str]:
    ends = [None, *(each.column + len(each.text) for each in run)]
    return [
        " " * (end not in (None, each.column)) + each.text
        for each, end in zip(run, ends, strict=False)
    ]


def _place(tokens: Tokens, stretches: list[tuple[int, int]]) -> Place:
    """Pieces that are read one after the other are one."""
    spans: list[Span] = []
    for span in (span_over(tokens, each) for each in stretches):
        if spans and spans[-1].stop == span.start:
            span = Span(spans.pop().start, span.stop)
        spans.append(span)
    return tuple(spans)
