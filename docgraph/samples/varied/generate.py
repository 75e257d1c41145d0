"""Labelled documents to train on, made with no file and no OCR."""

import bisect
import random
from dataclasses import dataclass

from docgraph.document import Document
from docgraph.fields.schema import Labels, RowLabels
from docgraph.fields.tokens import Span, Tokens
from docgraph.samples.varied.as_read import by_ocr, from_text_layer
from docgraph.samples.varied.draft import draft
from docgraph.samples.varied.marks import bare, pieces
from docgraph.samples.varied.misreading import Misreader
from docgraph.samples.varied.schema import FIELDS, LINES

# Where a value stands: several spans if other text comes between its lines in reading order.
Place = tuple[Span, ...]

# The share of each kind that OCR has read.
_SCANNED = {"receipt": 0.88, "order sheet": 0.25, "announcement": 0.1}
_SCANNED_OTHERS = 0.5


@dataclass(frozen=True)
class Generated:
    """Every field and cell of `schema.SCHEMA` is known, and no token has two places on it.

    Labels are what was printed, whatever OCR made of it: ISO dates, and amounts with a point.
    Rows that share a cell, which is printed once for them all, have the same place for it.
    """

    kind: str
    language: str
    document: Document
    tokens: Tokens
    labels: Labels
    rows: RowLabels
    # For each field, every place at which it is printed, in reading order.
    marks: dict[str, tuple[Place, ...]]
    # For each group and row, the place of each cell that is not empty.
    row_marks: dict[str, tuple[dict[str, Place], ...]]


def generate(seed: int, scanned: bool | None = None) -> Generated:
    """The same seed gives the same document. Unless `scanned` says, it decides on OCR's errors."""
    rng = random.Random(seed)
    made = draft(rng)
    if scanned is None:
        scanned = rng.random() < _SCANNED.get(made.kind, _SCANNED_OTHERS)
    misreader = Misreader(rng)
    read = [
        by_ocr(leaf, misreader, rng) if scanned else from_text_layer(leaf) for leaf in made.leaves
    ]
    key = f"generated {seed} {'scan' if scanned else 'text'}"
    document = Document(key, tuple(page for page, _ in read))
    tokens = Tokens(document)
    places = _places(tokens, [text for _, texts in read for text in texts])
    marks: dict[str, tuple[Place, ...]] = dict.fromkeys(FIELDS, ())
    for number, place in places.items():
        if field := made.marks[number].field:
            marks[field] += (place,)
    row_marks = tuple(
        {cell: places[number] for cell, number in row.items() if number in places}
        for row in made.row_marks
    )
    labels, rows = made.labels(), made.rows()
    return Generated(
        made.kind, made.language, document, tokens, labels, rows, marks, {LINES: row_marks}
    )


def _places(tokens: Tokens, segments: list[str]) -> dict[int, Place]:
    starts, stops = tokens.starts.tolist(), tokens.stops.tolist()
    found: dict[int, list[Span]] = {}
    offset = 0
    for text in segments:
        for number, start, stop in pieces(text):
            first = bisect.bisect_right(stops, offset + start)
            spans = found.setdefault(number, [])
            if spans and spans[-1].stop >= first:
                first = spans.pop().start
            spans.append(Span(first, bisect.bisect_left(starts, offset + stop)))
        offset += len(bare(text)) + 1
    return {number: tuple(spans) for number, spans in found.items()}
