"""Reading a value where it stands, with what the rest of the document says about it."""

from decimal import Decimal
from typing import NamedTuple

from docgraph.fields.context.calendars import may_be_of_another_calendar, with_era
from docgraph.fields.context.choice import Choice, Signs, amount_signs, choose, date_signs
from docgraph.fields.context.clues import clues_of
from docgraph.fields.context.extent import Stretch, whole_amount, whole_digits, without_footnote
from docgraph.fields.context.signs import may_be_negative, restates, with_sign
from docgraph.fields.context.units import may_be_crores, possible_power, unit_of
from docgraph.fields.conventions import apply_conventions
from docgraph.fields.schema import Field
from docgraph.fields.text import plain
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import Amount, amount_readings, parse_amount, scaled
from docgraph.fields.values.dates import date_readings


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
    if field.type == "amount":
        return _read_amount(field, tokens, span)
    clues = clues_of(tokens)
    stretch = whole_digits(clues, stretch_of(tokens, span))
    if field.type != "text":
        stretch = without_footnote(clues, stretch)
    span = span_over(tokens, with_era(clues, stretch) if field.type == "date" else stretch)
    text = tokens.printed(span)
    if field.type == "date" and (choice := _choose_date(field, tokens, span)):
        doubt = _doubt(text, *choice, "the document does not show which")
        if may_be_of_another_calendar(clues, stretch):
            doubt = f"{text} may be of another calendar, and then does not mean {choice.value}."
        return InContext(span, text, choice.value, field.key(choice.value, text), doubt=doubt)
    value = field.read(text)
    return InContext(span, text, value, field.key(value, text))


def other_readings(field: Field, tokens: Tokens, read: InContext) -> list[InContext]:
    """What an amount or a text would be, had OCR kept another reading of one of its words."""
    texts = tokens.other_texts(read.span)
    if field.type == "amount":
        return [_read_amount(field, tokens, read.span, text) for text in texts]
    if field.type != "text":
        return []
    return [InContext(read.span, text, field.read(text), field.text_key(text)) for text in texts]


def stretch_of(tokens: Tokens, span: Span) -> Stretch:
    return int(tokens.starts[span.start]), int(tokens.stops[span.stop - 1])


def span_over(tokens: Tokens, stretch: Stretch) -> Span:
    """The tokens that a stretch touches, or the blank one at it."""
    first = int(tokens.stops.searchsorted(stretch[0] + (stretch[1] > stretch[0])))
    return Span(first, max(int(tokens.starts.searchsorted(stretch[1])), first + 1))


def readings_at(field: Field, tokens: Tokens, span: Span) -> dict[str, str]:
    """A date's or an amount's value under each notation that could have printed it."""
    return _readings(field, tokens, tokens.printed(span))


def _readings(field: Field, tokens: Tokens, text: str) -> dict[str, str]:
    if field.type == "amount":
        return amount_readings(text)
    return date_readings(text, field.months, clues_of(tokens).language)


def signs_at(field: Field, tokens: Tokens, span: Span, text: str | None = None) -> Signs:
    """What the document shows of the notation of a date or an amount that can be read."""
    clues, text = clues_of(tokens), text or tokens.printed(span)
    if field.type == "amount" and (amount := parse_amount(text)):
        return amount_signs(clues, amount, _codes_beside(tokens, span, amount))
    return date_signs(clues, plain(text), _readings(field, tokens, text))


def _choose(field: Field, tokens: Tokens, span: Span, text: str) -> Choice | None:
    readings = _readings(field, tokens, text)
    if len(set(readings.values())) > 1:
        return choose(field, readings, signs_at(field, tokens, span, text))
    if list(readings) == ["YMD"] and field.habit != "YMD":
        return None  # 45.03.14 is more likely a code
    return Choice(min(readings.values())) if readings else None


def _choose_date(field: Field, tokens: Tokens, span: Span) -> Choice | None:
    choice = _choose(field, tokens, span, tokens.printed(span))
    if choice is None or choice.rival:
        return choice
    language = clues_of(tokens).language
    others = date_readings(tokens.printed(span), field.months, language, other_month=True).values()
    return choice if choice.value in others else Choice(choice.value, min(others, default=None))


def _read_amount(
    field: Field, tokens: Tokens, tagged: Span, instead: str | None = None
) -> InContext:
    """`instead` stands for the text of a span that is already whole."""
    span, unsure_sign = _amount_span(field, tokens, tagged)
    span, text = (span, tokens.printed(span)) if instead is None else (tagged, instead)
    clues, stretch = clues_of(tokens), stretch_of(tokens, span)
    beside = clues.currencies_at(*stretch)
    currency = clues.text[beside[0].start : beside[0].stop] if beside else None
    amount, choice = parse_amount(text), _choose(field, tokens, span, text)
    if amount is None or choice is None:
        return InContext(span, text, None, field.key(None, text), currency)
    currency = next(iter(amount.currencies), currency)
    codes = _codes_beside(tokens, span, amount)
    # 元 is a unit as much as 万元 is.
    has_unit = amount.scaled or (currency or " ") in "元圆円"
    unit = None if has_unit else unit_of(tokens, stretch)
    if unit and not codes:
        around = clues.mentions_in(unit.stretch[0], unit.stretch[1] + len(" of $"))
        codes = [each.currency.codes for each in around]

    def finished(value: str, power: int = unit.power if unit else 0) -> str:
        value = f"{scaled(Decimal(value), power):f}" if power else value
        return apply_conventions(value, field.conventions)

    value = finished(choice.value)
    doubt = None
    if choice.rival:
        doubt = _doubt(text, value, finished(choice.rival), "the document does not show which")
    elif unsure_sign:
        doubt = _doubt(text, value, value.lstrip("-"), "its sign may be punctuation")
    elif amount.value > 0 and may_be_negative(clues, stretch):
        doubt = _doubt(text, value, finished(f"-{choice.value}"), "what is beside it may be a sign")
    elif power := possible_power(clues, stretch):
        doubt = _doubt(text, value, finished(choice.value, power), "the next word may multiply it")
    elif may_be_crores(clues, stretch):
        doubt = _doubt(text, value, finished(choice.value, 7), "Cr is credit, or crore")
    elif unit and unit.unsure:
        doubt = _doubt(text, value, finished(choice.value, 0), "its unit is on an earlier page")
    code = clues.currency_code(codes)
    return InContext(span, text, value, field.key(value, text), currency, code, doubt)


def _amount_span(field: Field, tokens: Tokens, tagged: Span) -> tuple[Span, bool]:
    """The whole amount, and whether the sign that was added to it may be punctuation."""
    clues = clues_of(tokens)
    spaces_group = (clues.locale or field).decimal_mark == ","
    start, stop = whole_amount(clues, stretch_of(tokens, tagged), spaces_group)
    if clues.simple[start:stop][:: max(stop - start - 1, 1)] == "()" and restates(clues, start):
        start, stop = start + 1, stop - 1
    span = span_over(tokens, (start, stop))
    amount = parse_amount(tokens.printed(span))
    if amount is None or amount.value <= 0:
        return span, bool(amount) and clues.simple.endswith(" -", start, stop)
    signed = with_sign(clues, stretch_of(tokens, span))
    wider = span_over(tokens, signed.stretch)
    return (wider, signed.unsure) if parse_amount(tokens.printed(wider)) else (span, False)


def _codes_beside(tokens: Tokens, span: Span, amount: Amount) -> list[frozenset[str]]:
    beside = clues_of(tokens).currencies_at(*stretch_of(tokens, span))
    # A lone letter, such as the R of the rand, settles nothing by itself.
    inside = [each.codes for printed, each in amount.currencies.items() if len(printed) > 1]
    return [each.currency.codes for each in beside] + inside


def _doubt(text: str, value: str, rival: str | None, why: str) -> str | None:
    return f"{text} may mean {value} or {rival}: {why}." if rival not in (None, value) else None
