import re

import pytest

from docgraph.document import Box, Document, Page, Segment, Word
from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Tokens

CHARACTER_WIDTH = 0.01


def segment(text, row, indent=0):
    def box(start, stop):
        start, stop = start + indent, stop + indent
        return Box(start * CHARACTER_WIDTH, row / 50, stop * CHARACTER_WIDTH, (row + 1) / 50)

    words, position = [], 0
    for word in text.split():
        start = text.index(word, position)
        position = start + len(word)
        words.append(Word(word, box(start, position)))
    return Segment(text, box(0, len(text)), tuple(words))


def line(text, row):
    cells = list(re.finditer(r"\S+(?: {1,2}\S+)*", text))
    return tuple(segment(cell[0], row, cell.start()) for cell in cells) or (segment(text, row),)


@pytest.fixture(scope="session")
def tokens_of():
    """Tokens of a document with one text a page, in which three spaces part two segments."""

    def build(*texts):
        pages = tuple(
            Page(1, 1, tuple(line(each, row) for row, each in enumerate(text.splitlines())))
            for text in texts
        )
        return Tokens(Document("key", pages))

    return build


@pytest.fixture(scope="session")
def read(tokens_of):
    """Read what ‹these marks› enclose in a document, as if a network had tagged it."""

    def tagged(kind, *pages, **learned):
        clean = [page.replace("‹", "").replace("›", "") for page in pages]
        before, inside, _ = re.split("[‹›]", "\n".join(pages))
        tokens = tokens_of(*clean)
        offsets = [at for at, character in enumerate(tokens.text) if not character.isspace()]
        first, count = (len("".join(part.split())) for part in (before, inside))
        span = tokens.span_at(offsets[first], offsets[first + count - 1] + 1)
        return read_value(
            Field(name="x", type=kind, **{"habit_from": "all", **learned}), tokens, span
        )

    return tagged
