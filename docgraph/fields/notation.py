"""Learning what 03/04/2018 and 45.000 mean, on the pages and in the label table.

Evidence is weighed in this order: a setting; how many labels each reading finds on the pages;
texts that can be read in one way only, such as 25/12/2018 and 1.209,00; then the other fields.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import regex

from docgraph.fields.alignment.labels import align
from docgraph.fields.schema import Field, FieldSetting
from docgraph.fields.text import plain
from docgraph.fields.tokens import Tokens

logger = logging.getLogger(__name__)

# So many labels settle a notation many times over.
_SAMPLE = 300

_NUMERIC_DATE = regex.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(?:\d{4}|\d\d)(?![./-]?\d)")
_TELLING_NUMBER = regex.compile(
    r"(?<![\d.,])(?:\d{1,3}(?P<group>[.,])\d{3}(?:(?P=group)\d{3})+"
    r"|(?:\d+|\d{1,3}(?:[.,]\d{3})+)(?P<mark>[.,])\d\d?)(?![.,]?\d)"
)


@dataclass
class Column:
    """A field while it is being learned, and each of its labels with that label's document."""

    field: Field
    setting: FieldSetting
    values: list[str]
    # Fetching a document may cost a read from disk.
    cells: Sequence[tuple[str, Tokens]]


@dataclass(frozen=True)
class _Notation:
    attribute: str  # of Field, for the pages; the table's has "label_" before it
    options: tuple[str, ...]  # the first is the default
    shown_by: Callable[[str], Iterable[str]]
    chosen_by: Callable[[FieldSetting], str | None]
    advice: str


def _orders_shown(text: str) -> Iterable[str]:
    for first, _, second in _NUMERIC_DATE.findall(plain(text)):
        low, high = sorted([int(first), int(second)])
        if 1 <= low <= 12 < high <= 31:
            yield "DMY" if int(first) == high else "MDY"


def _marks_shown(text: str) -> Iterable[str]:
    for match in _TELLING_NUMBER.finditer(plain(text)):
        yield match["mark"] or ("," if match["group"] == "." else ".")


_DATES = _Notation(
    "date_order",
    ("DMY", "MDY", "YMD"),
    _orders_shown,
    lambda setting: {True: "DMY", False: "MDY", None: None}[setting.day_first],
    "data.fields.{name}.day_first to true or false",
)
_AMOUNTS = _Notation(
    "decimal_mark",
    (".", ","),
    _marks_shown,
    lambda setting: setting.decimal_mark,
    'data.fields.{name}.decimal_mark to "." or ","',
)


def learn_date_orders(columns: Sequence[Column]) -> None:
    _learn(columns, _DATES)


def learn_decimal_marks(columns: Sequence[Column]) -> None:
    _learn(columns, _AMOUNTS)


def _variant(field: Field, notation: _Notation, pages: str, table: str) -> Field:
    return field.model_copy(
        update={notation.attribute: pages, f"label_{notation.attribute}": table}
    )


def _learn(columns: Sequence[Column], notation: _Notation) -> None:
    evidence = [_evidence(column, notation) for column in columns]
    settings = [notation.chosen_by(column.setting) for column in columns]
    borrowed: Counter[str] = Counter()
    for (found, shown, _), setting in zip(evidence, settings, strict=True):
        borrowed += shown + Counter([setting] if setting else [])
        borrowed.update(_best(notation.options, _most_found(found)))
    for column, (found, shown, in_table), setting in zip(columns, evidence, settings, strict=True):
        options = _best([setting] if setting else notation.options, _most_found(found))
        options = _best(_best(options, shown), borrowed)
        if len(options) > 1:
            options = _best(options, _shown_anywhere(column, notation))
        options = _best(options, in_table)
        pages = options[0]
        tables = sorted(notation.options, key=lambda option: option != pages)
        tables = _best(tables, Counter({table: found[pages, table] for table in tables}))
        column.field = _variant(column.field, notation, pages, _best(tables, in_table)[0])
        if len(options) > 1:
            _warn_if_it_matters(column, notation, options[1])


def _evidence(
    column: Column, notation: _Notation
) -> tuple[Counter[tuple[str, str]], Counter[str], Counter[str]]:
    """Labels found by (pages', table's) notation; what their occurrences show; what labels show."""
    variants = {
        pair: _variant(column.field, notation, *pair)
        for pair in product(notation.options, repeat=2)
    }
    found: Counter[tuple[str, str]] = Counter()
    shown: Counter[str] = Counter()
    for value, tokens in column.cells[:: len(column.cells) // _SAMPLE + 1]:
        spans = {}
        for (pages, table), field in variants.items():
            reading = pages, field.label_key(value)
            if reading not in spans:
                spans[reading] = align(field, value, tokens)
            found[pages, table] += bool(spans[reading])
        printed = {tokens.printed(span) for occurrences in spans.values() for span in occurrences}
        shown.update({option for text in printed for option in notation.shown_by(text)})
    in_table = Counter(option for value in column.values for option in notation.shown_by(value))
    return found, shown, in_table


def _most_found(found: Counter[tuple[str, str]]) -> Counter[str]:
    """For each notation of the pages, the labels found. Nearly the most counts as the most."""
    most: Counter[str] = Counter()
    for (pages, _), count in found.items():
        most[pages] = max(most[pages], count)
    # A stray label must not outweigh what hundreds of unambiguous texts show.
    enough = max(most.values(), default=0) * 0.98
    return Counter({pages: count >= enough for pages, count in most.items()})


def _best(options: Iterable[str], scores: Counter[str]) -> list[str]:
    options = list(options)
    top = max(scores[option] for option in options)
    return [option for option in options if scores[option] == top]


def _shown_anywhere(column: Column, notation: _Notation) -> Counter[str]:
    """How many documents show each notation anywhere in their text, if most agree."""
    documents = dict.fromkeys(tokens for _, tokens in column.cells[:_SAMPLE])
    shown = Counter(option for tokens in documents for option in {*notation.shown_by(tokens.text)})
    return Counter({option: n for option, n in shown.items() if n >= 0.8 * shown.total()})


def _warn_if_it_matters(column: Column, notation: _Notation, rival: str) -> None:
    field = column.field
    other = _variant(field, notation, rival, rival)
    for value, tokens in column.cells[:_SAMPLE]:
        for text in map(tokens.printed, align(field, value, tokens)):
            if field.read(text) != other.read(text):
                logger.warning(
                    "Field %s: nothing in the training data shows whether %r means %s or %s. "
                    "It is read as the first. To choose, set %s.",
                    *(field.name, text, field.read(text), other.read(text)),
                    notation.advice.format(name=field.name),
                )
                return
