"""What a person typed or took from the page as a label, and where a label stands on the page."""

from collections.abc import Sequence
from typing import Any

import regex

from docgraph.datasets.tables.cells import tidy
from docgraph.fields.alignment.labels import align
from docgraph.fields.in_context import read_value
from docgraph.fields.schema import Field, FieldType
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import amount_readings
from docgraph.records import Place
from docgraph.review.rules import LETTER_FOR_DIGIT

_SLIP = regex.compile(LETTER_FOR_DIGIT, regex.IGNORECASE)
_KINDS: dict[FieldType, str] = {"date": "a date", "amount": "an amount", "duration": "a duration"}


def settled(field: Field, typed: str, tokens: Tokens, place: Place | None = None) -> str:
    """In a form that every notation reads alike. What nothing settles stays as it is printed."""
    text = tidy(typed)
    if field.type not in ("date", "amount") or _SLIP.search(text):
        return text
    readings = set(field.label_readings(text).values())
    if place and (span := _span_at(text, tokens, place)):
        read = read_value(field, tokens, span)
        value = None if read.doubt else read.value
    else:
        value = None if len(readings) > 1 and field.habit_from == "none" else field.read(text)
    # A number keeps its form where it can, in case the field is a code after all.
    needless = field.type == "amount" and readings == {value}
    return text if value is None or needless else unambiguous(field, value)


def unambiguous(field: Field, value: str) -> str:
    """With a fourth place, 1.2500 cannot be taken for 1250."""
    two_ways = field.type == "amount" and len(set(amount_readings(value).values())) > 1
    return f"{value}0" if two_ways else value


def remark_on(field: Field, text: str, is_found: bool) -> str:
    if field.type != "text" and _SLIP.search(text):
        return f"{text} has a letter among its digits."
    if field.type != "text" and field.read_label(text) is None:
        return f"{text} does not look like {_KINDS[field.type]}."
    return "" if is_found else f"{text} was not found in the text, so it teaches nothing."


def spans_of(field: Field, label: str, tokens: Tokens) -> list[Span]:
    """Until there is a model every field is text, though 2018-03-04 may be printed otherwise."""
    guesses = (Field(name=field.name, type=kind) for kind in _KINDS if field.type == "text")
    fields = (field, *(each for each in guesses if each.read_label(label)))
    return next(filter(None, (align(each, label, tokens) for each in fields)), [])


def where(tokens: Tokens, pieces: Sequence[Span]) -> list[dict[str, Any]]:
    boxes = (pair for piece in pieces for pair in tokens.boxes(piece).items())
    return [{"page": page, "boxes": own} for page, own in boxes]


def _span_at(text: str, tokens: Tokens, place: Place) -> Span | None:
    for span in align(Field(name=""), text, tokens, near=False):
        for own in tokens.boxes(span).get(place.page, ()):
            x, y = (own.left + own.right) / 2, (own.top + own.bottom) / 2
            if any(
                box.left <= x <= box.right and box.top <= y <= box.bottom for box in place.boxes
            ):
                return span
    return None
