"""Aligning dates, amounts and durations by value, however the page writes them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache, lru_cache

import regex

from docgraph.fields.context.clues import Clues, clues_of
from docgraph.fields.context.extent import Stretch
from docgraph.fields.context.signs import with_sign
from docgraph.fields.context.units import has_units, unit_of
from docgraph.fields.in_context import InContext, read_value, readings_at, stretch_of
from docgraph.fields.schema import Field
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import Amount, find_numbers, parse_amount
from docgraph.fields.values.durations import find_durations, parse_duration
from docgraph.fields.values.numerals import CHINESE_NUMERAL

_CHINESE_END = regex.compile(rf"(?<={CHINESE_NUMERAL})")
_PERCENT = regex.compile(r" ?%")
# What joins a whole number to others in a date, a time or a code.
_JOINED_BEFORE = regex.compile(r"(?<=\d[/:-])")
_JOINED_AFTER = regex.compile(r"[/:-]\d")
_LEAST_ROUNDED_DIGITS = 9


@lru_cache(maxsize=2)
def _numbers(tokens: Tokens) -> dict[Decimal, list[Stretch]]:
    """The document's numbers by value, also as their units make them."""
    clues = clues_of(tokens)
    text, numbers = clues.masked, defaultdict(list)
    may_scale = has_units(tokens) or any(each.currency.scale for each in clues.mentions)
    for start, stop, values in find_numbers(text):
        joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, stop)
        if joined and text[start:stop].isdecimal():
            continue
        if may_scale:
            powers = [each.currency.scale for each in clues.currencies_at(start, stop)]
            powers += [unit.power] if (unit := unit_of(tokens, (start, stop))) else []
            values |= {value.scaleb(power) for value in values for power in powers}
        for value in values:
            numbers[value].append((start, stop))
    return dict(numbers)


@lru_cache(maxsize=2)
def _sorted_numbers(tokens: Tokens) -> list[Decimal]:
    return sorted(_numbers(tokens))


@lru_cache(maxsize=8)
def _dates(field: Field, tokens: Tokens) -> dict[str | None, list[Stretch]]:
    """The document's dates, by each value that they may have."""
    dates, read = defaultdict(list), cache(field.read)
    for start, stop, readings in clues_of(tokens).dates:
        for value in {*readings.values(), read(tokens.text[start:stop])}:
            dates[value].append((start, stop))
    return dict(dates)


def _spans(stretches: Iterable[Stretch], tokens: Tokens) -> list[Span]:
    return [span for stretch in stretches if (span := tokens.span_at(*stretch))]


def align_duration(field: Field, label: str, tokens: Tokens) -> list[Span]:
    """Occurrences that read as the label does; failing those, "one year" for "12 months"."""
    wanted = parse_duration(label, field.label_decimal_mark)
    equal = [
        (start, stop)
        for start, stop, duration in find_durations(clues_of(tokens).simple, field.decimal_mark)
        if wanted and duration.in_smaller_unit() == wanted.in_smaller_unit()
    ]
    spans, key = _spans(equal, tokens), field.label_key(label)
    return [span for span in spans if field.text_key(tokens.printed(span)) == key] or spans


def occurrences(field: Field, label: str, tokens: Tokens) -> list[InContext]:
    """The dates or amounts that could be the label, under some notation of each."""
    if field.type == "amount":
        return list(_amounts(field, label, tokens))
    dates, wanted = (
        _dates(field, tokens),
        {*field.label_readings(label).values(), field.read_label(label)},
    )
    found = sorted({each for value in wanted if value for each in dates.get(value, ())})
    return [
        read for span in _spans(found, tokens) if (read := read_value(field, tokens, span)).value
    ]


def align_by_value(field: Field, label: str, tokens: Tokens) -> tuple[list[Span], str]:
    """A date's or an amount's occurrences, and the key that the label has in this document."""
    found, key = occurrences(field, label, tokens), field.label_key(label)
    written = field.label_readings(label)
    copied = [read for read in found if is_copy(field, label, read)]
    if copied and field.labels_as_printed and len(set(written.values())) > 1:
        key = copied[0].key
    right = [read for read in found if read.key == key]
    if not right:
        # The label settles what the document leaves open.
        open_ = [read for read in found if read.doubt and key in _keys(field, tokens, read)]
        # As printed, with no regard to a unit or to the document's language.
        bare = [read for read in copied if read.key not in _keys(field, None, read)]
        if bare and not open_:
            key = bare[0].key
        right = open_ or [read for read in bare if read.key == key]
    if field.type == "date":
        return [read.span for read in right], key
    sure = [read for read in right if not _is_doubtful(field, label, tokens, read)]
    nearly = [read for read in found if _is_nearly(read, Decimal(key))]
    return [read.span for read in sure or right + nearly], key


def is_copy(field: Field, label: str, read: InContext) -> bool:
    """Whether a label is written as this occurrence is."""

    def keys(text: str) -> dict[str, str]:
        return {way: field.key(value, text) for way, value in field.label_readings(text).items()}

    return keys(read.text) == keys(label)


def _keys(field: Field, tokens: Tokens | None, read: InContext) -> set[str]:
    """The keys of every reading, in a document's language or in none."""
    readings = readings_at(field, tokens, read.span) if tokens else field.label_readings(read.text)
    return {field.key(value, read.text) for value in readings.values()}


def _amounts(field: Field, label: str, tokens: Tokens) -> Iterator[InContext]:
    form = parse_amount(label, field.label_decimal_mark)
    if form is None:
        return
    clues = clues_of(tokens)
    wanted = {abs(Decimal(value)) for value in field.label_readings(label).values()}
    numbers = _numbers(tokens)
    for rounded in list(filter(_may_be_rounded, wanted)):
        values, half = _sorted_numbers(tokens), _half_step(rounded)
        wanted.update(
            values[bisect_left(values, rounded - half) : bisect_right(values, rounded + half)]
        )
    for number in sorted({each for value in wanted for each in numbers.get(value, ())}):
        for span in _spans(_forms(clues, number, form), tokens):
            read = read_value(field, tokens, span)
            if read.value and form.value < 0 < Decimal(read.value):
                # The label shows that a dash beside it is a sign.
                signed = with_sign(clues, stretch_of(tokens, read.span), generous=True)
                read = read_value(field, tokens, tokens.span_at(*signed.stretch) or span)
            if read.value:
                yield read
                break


def _forms(clues: Clues, number: Stretch, label: Amount) -> list[Stretch]:
    """The stretches around a number that have the label's form, the likest first."""
    start, stop = number
    left, right = clues.currency_extent(start, stop)
    wanted_stop = right if label.currency_after or _CHINESE_END.match(clues.masked, stop) else stop
    wanted_start = left if label.currency_before else start
    return [(wanted_start, wanted_stop), (start, stop), (left, stop), (left, right)]


def _is_nearly(read: InContext, label: Decimal) -> bool:
    """Whether it is the label but for a sign that the table left out, or for rounding."""
    value = Decimal(read.key)
    return value == -label < 0 or (
        _may_be_rounded(label) and abs(value - label) <= _half_step(label)
    )


def _may_be_rounded(label: Decimal) -> bool:
    """Spreadsheets round long numbers, and so many digits do not agree by chance."""
    return len(label.normalize().as_tuple().digits) >= _LEAST_ROUNDED_DIGITS


def _half_step(label: Decimal) -> Decimal:
    return Decimal("0.5").scaleb(int(label.as_tuple().exponent))


def _is_doubtful(field: Field, label: str, tokens: Tokens, read: InContext) -> bool:
    # For the label 9.00, a bare 9 is more likely a quantity.
    is_bare = read.text.isdecimal() and not read.currency and read.text == read.value
    lacks_cents = is_bare and "." in (field.read_label(label) or "")
    stop = stretch_of(tokens, read.span)[1]
    return lacks_cents or bool(_PERCENT.match(clues_of(tokens).simple, stop))
