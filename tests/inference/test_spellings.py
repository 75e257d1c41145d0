from dataclasses import replace

import pytest

from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Span, Tokens
from docgraph.inference.decoding import Candidate, Decoded
from docgraph.inference.spellings import Spellings
from tests.drawing import page_of_lines, reading_of

FIELD, KNOWN, ONCE = Field(name="address"), "Lot 12, Harbour Road", "4 Mill Lane, Leeds"
SPELLINGS = Spellings.of([("address", KNOWN)] * 2 + [("address", ONCE)])


def mended_read(text, confidence):
    page = page_of_lines(text)
    [[segment]] = page.lines
    words = tuple(word._replace(confidence=confidence) for word in segment.words)
    tokens = Tokens(reading_of(replace(page, lines=((replace(segment, words=words),),))).document)
    read = read_value(FIELD, tokens, Span(0, len(tokens)))
    found = Decoded([Candidate(read, False, 1, 5, 5, 5)], None, -9)
    [mended] = SPELLINGS.mend(FIELD, found, tokens, set()).candidates
    assert mended.read.text == text
    return mended.read


@pytest.mark.parametrize(
    ("text", "another_letter"),
    [("L0T 12. HARBOUR ROAD", False), ("Lot 12, Harhour Road", True), ("Lot l2 Harbor Road", True)],
)
def test_a_known_value_that_ocr_nearly_read_gets_its_spelling(text, another_letter):
    read = mended_read(text, 0.9)
    assert (read.value, bool(read.doubt)) == (KNOWN, another_letter)


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        ("Lot 15, Harbour Road", 0.9),
        ("Lot 112, Harbour Road", 0.9),
        ("Lot 12, Harhour Rood", 0.9),
        ("4 Mill Lane. Leeds", 0.9),
        ("Lot 12, Harbor Road", 1.0),
        ("Lot 12. Harbour Road", None),
    ],
)
def test_another_value_or_a_sure_reading_stays(text, confidence):
    assert mended_read(text, confidence).value == text


def test_the_model_does_not_show_the_value():
    [sealed] = Spellings.model_validate_json(SPELLINGS.model_dump_json()).sealed.values()
    assert b"Harbour" not in bytes.fromhex(sealed)
