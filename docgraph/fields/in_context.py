"""Reading a value where it stands, with what the rest of the document says about it."""

from typing import NamedTuple

from docgraph.fields.schema import Field
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import currency


class InContext(NamedTuple):
    # Widened to whole numbers, and to an amount's sign or brackets.
    span: Span
    text: str
    # None if the text is not of the field's type.
    value: str | None
    key: str
    currency: str | None = None
    currency_code: str | None = None
    # Where the document leaves the value ambiguous, a sentence that names two readings.
    doubt: str | None = None


def read_value(field: Field, tokens: Tokens, span: Span) -> InContext:
    text = tokens.printed(span)
    value = field.read(text)
    printed_currency = currency(tokens, span) if field.type == "amount" else None
    return InContext(span, text, value, field.key(value, text), printed_currency)
