"""Aligning dates, amounts and durations by value, however the page writes them."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

import regex

from docgraph.fields.schema import Field
from docgraph.fields.text import plain
from docgraph.fields.tokens import Span, Tokens
from docgraph.fields.values.amounts import Amount, currency_extent, find_numbers, parse_amount
from docgraph.fields.values.dates import DateOrder, find_dates
from docgraph.fields.values.durations import find_durations, parse_duration
from docgraph.fields.values.numerals import CHINESE_NUMERAL, DecimalMark, shortest

Stretch = tuple[int, int]  # offsets into a document's text

_CHINESE_END = regex.compile(rf"(?<={CHINESE_NUMERAL})")
_MINUS_BEFORE = regex.compile(r"(?<=(?<![\w-])-|负)")
_PERCENT = regex.compile(r" ?%")
# What joins a whole number to others in a date, a time or a code.
_JOINED_BEFORE = regex.compile(r"(?<=\d[/:-])")
_JOINED_AFTER = regex.compile(r"[/:-]\d")
# Where the decimal mark is a point, "2 209.00" is more often a quantity and a price than one sum.
_MAY_PART_NUMBERS = {".": regex.compile(r"\d,? \d|\n"), ",": regex.compile(r"\d[.,] \d{3}|\n")}
_LEAST_ROUNDED_DIGITS = 9


@lru_cache(maxsize=2)
def _plain(tokens: Tokens) -> str:
    return plain(tokens.text)


@lru_cache(maxsize=4)
def _dates(tokens: Tokens, order: DateOrder, months: bool) -> list[tuple[int, int, str]]:
    return list(find_dates(_plain(tokens), order, months))


@lru_cache(maxsize=4)
def _numbers(tokens: Tokens, decimal_mark: DecimalMark) -> list[tuple[int, int, Decimal]]:
    """The document's numbers, without those that are only part of a longer one."""
    text = _plain(tokens)
    numbers = []
    covered = 0
    for start, stop, value in sorted(find_numbers(text, decimal_mark), key=lambda n: (n[0], -n[1])):
        joined = _JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, stop)
        if stop <= covered or (joined and text[start:stop].isdecimal()):
            continue
        numbers.append((start, stop, value))
        if not _MAY_PART_NUMBERS[decimal_mark].search(tokens.text, start, stop):
            covered = stop
    return numbers


def _spans(stretches: Iterable[Stretch], tokens: Tokens) -> list[Span]:
    return [span for stretch in stretches if (span := tokens.span_at(*stretch))]


def align_date(field: Field, label: str, tokens: Tokens) -> list[Span]:
    wanted = field.read_label(label)
    dates = _dates(tokens, field.date_order, field.months)
    spans = _spans(((start, stop) for start, stop, date in dates if date == wanted), tokens)
    return [span for span in spans if field.read(tokens.printed(span)) == wanted]


def align_duration(field: Field, label: str, tokens: Tokens) -> list[Span]:
    """Occurrences that read as the label does; failing those, "one year" for "12 months"."""
    wanted = parse_duration(label, field.label_decimal_mark)
    equal = [
        (start, stop)
        for start, stop, duration in find_durations(_plain(tokens), field.decimal_mark)
        if wanted and duration.in_smaller_unit() == wanted.in_smaller_unit()
    ]
    spans, key = _spans(equal, tokens), field.label_key(label)
    return [span for span in spans if field.text_key(tokens.printed(span)) == key] or spans


def align_amount(field: Field, label: str, tokens: Tokens) -> list[Span]:
    """Occurrences that are plainly the amount; failing those, the doubtful ones."""
    wanted = parse_amount(label, field.label_decimal_mark)
    if wanted is None:
        return []
    text, numbers = _plain(tokens), _numbers(tokens, field.decimal_mark)
    sure: list[Span] = []
    doubtful: list[Span] = []
    for start, stop, value in numbers:
        if value != abs(wanted.value) and not _rounds_to(value, abs(wanted.value)):
            continue
        key = shortest(value.copy_sign(wanted.value))
        forms = _spans(_forms(text, (start, stop), wanted), tokens)
        if span := next((s for s in forms if field.text_key(tokens.printed(s)) == key), None):
            is_sure = value == abs(wanted.value) and not _is_doubtful(text, (start, stop), wanted)
            (sure if is_sure else doubtful).append(span)
    return sure or doubtful


def _rounds_to(value: Decimal, label: Decimal) -> bool:
    """Spreadsheets round long numbers, and so many digits do not agree by chance."""
    if len(label.normalize().as_tuple().digits) < _LEAST_ROUNDED_DIGITS:
        return False
    return abs(value - label) <= Decimal("0.5").scaleb(int(label.as_tuple().exponent))


def _is_doubtful(text: str, number: Stretch, label: Amount) -> bool:
    start, stop = number
    left, right = currency_extent(text, start, stop)
    # For the label 9.00, a bare 9 is more likely a quantity.
    is_bare = text[start:stop].isdecimal() and (left, right) == number
    lacks_cents = is_bare and label.value.as_tuple().exponent != 0
    negated = label.value > 0 and any(_MINUS_BEFORE.match(text, at) for at in (left, start))
    return bool(lacks_cents or negated or _PERCENT.match(text, stop))


def _forms(text: str, number: Stretch, label: Amount) -> list[Stretch]:
    """The stretches around a number that have the label's form, the likest first."""
    start, stop = number
    left, right = currency_extent(text, start, stop)
    wanted_stop = right if label.currency_after or _CHINESE_END.match(text, stop) else stop
    wanted_start = left if label.currency_before else start
    stretches = [(wanted_start, wanted_stop), (start, stop), (left, stop), (left, right)]
    if label.value >= 0:
        return stretches
    signs = ((0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (2, 2))  # a minus on either side, or brackets
    return [(first - before, last + after) for first, last in stretches for before, after in signs]
