"""Inferring the schema from the training labels and the documents' text."""

import logging
from collections.abc import Mapping, Sequence

import regex

from docgraph.errors import ConfigError
from docgraph.fields.alignment.labels import align
from docgraph.fields.conventions import (
    DURATION_CONVENTIONS,
    LEAST_MENDED,
    TEXT_CONVENTIONS,
    learn_conventions,
)
from docgraph.fields.in_context import read_value
from docgraph.fields.notation import Column, learn_notations
from docgraph.fields.schema import (
    Field,
    FieldSetting,
    FieldType,
    Group,
    Labels,
    RowLabels,
    Schema,
    cell_names,
)
from docgraph.fields.text import plain, tidy
from docgraph.fields.tokens import Tokens
from docgraph.fields.values.amounts import parse_amount
from docgraph.storage.shelf import Mapped, spread

logger = logging.getLogger(__name__)

# The share of a column that must be of a type. The rest are taken for bad cells.
_LEAST_TYPED = 0.8
# Columns of whole numbers are told apart from identifiers by their names, or by the pages.
_MONEY_NAME = regex.compile(
    r"amount|total|price|cost|\bsum\b|\bfees?\b|\btax\b|salary|\brent\b|balance|额|价|费|款"
)
_IDENTIFIER_NAME = regex.compile(
    r"\b(?:id|no|nr|num|number|ref|reference|zip|tel|fax|account|year|cent(?:re|er)|version|ver"
    r"|rev|revision|release|build|section|clause|chapter|sku|serial|model|size|batch)\b"
    r"|code|phone|nummer|stelle|号|码|电话|邮编|版本"
)
_QUANTITY_NAME = regex.compile(
    r"\bqt[ye]|quantit|\bcount\b|\b(?:number|no|nr|num) of\b|menge|anzahl|cantidad|aantal|数量"
)
# What rows are numbered by, or what they sell.
_ROW_CODE_NAME = regex.compile(r"line|row|pos|position|item|art|article|artikel|product|part|plu")
_SMALL_NUMBER = regex.compile(r"-?\d{1,3}(?:[.,]\d+)?")
_DATE_NAME = regex.compile(r"\bdated?\b|datum|fecha|日期")
# 1.2.10 and 10-2-15: whoever prints a date so short pads it with zeros, or uses slashes.
_SHORT_CODE = regex.compile(r"(?:\d[.-]\d\d?|\d\d[.-]\d)[.-]\d\d?|[shr]\d+[.-]\d+[.-]\d+")
_DIGITS_SAMPLE = 100

Cells = Sequence[tuple[str, Tokens]]


def infer_schema(
    labels: Sequence[Labels],
    tokens: Sequence[Tokens],
    settings: Mapping[str, FieldSetting],
    rows: Sequence[RowLabels] = (),
) -> Schema:
    """The fields and groups that the labels name, in their order.

    `tokens` has each one's document. `settings` names a cell as `group.cell`.
    """
    fields = list(dict.fromkeys(name for document in labels for name in document))
    groups = cell_names(rows)
    names = [*fields, *(f"{group}.{cell}" for group in groups for cell in groups[group])]
    if unknown := [name for name in settings if name not in names]:
        raise ConfigError(
            f"data.fields names {', '.join(unknown)}, which the training labels do not have. "
            f"Their fields are: {', '.join(names)}."
        )
    given = {name: settings.get(name) or FieldSetting() for name in names}
    columns = [_field_column(name, labels, tokens, given[name]) for name in fields]
    cell_columns = {
        (group, cell): _cell_column(group, cell, rows, tokens, given[f"{group}.{cell}"])
        for group in groups
        for cell in groups[group]
    }
    learn_notations([*columns, *cell_columns.values()])
    cells = {
        (group, cell): _with_conventions(column).model_copy(update={"name": cell})
        for (group, cell), column in cell_columns.items()
    }
    return Schema(
        fields=tuple(map(_with_conventions, columns)),
        groups=tuple(
            Group(name=group, cells=tuple(cells[group, cell] for cell in groups[group]))
            for group in groups
        ),
    )


def _field_column(
    name: str, labels: Sequence[Labels], tokens: Sequence[Tokens], setting: FieldSetting
) -> Column:
    places = [(value, place) for place, row in enumerate(labels) for value in row.get(name, ())]
    values, cells = _with_documents(places, tokens)
    field = _typed(name, setting.type or _infer_type(name, values, cells), values)
    repeats = setting.repeats
    if repeats is None:
        repeats = any(len(set(map(field.label_key, row.get(name, ())))) > 1 for row in labels)
    return Column(field.model_copy(update={"repeats": repeats}), setting, values, cells)


def _cell_column(
    group: str,
    name: str,
    rows: Sequence[RowLabels],
    tokens: Sequence[Tokens],
    setting: FieldSetting,
) -> Column:
    """Its field is named `group.cell`, as warnings and settings have it."""
    if setting.repeats:
        raise ConfigError(f"data.fields says that {group}.{name} repeats. A cell has one value.")
    # Looking for a value finds all its places in a document, so once is enough.
    places = dict.fromkeys(
        (row[name], place)
        for place, document in enumerate(rows)
        for row in document.get(group, ())
        if row.get(name)
    )
    values, cells = _with_documents(spread(list(places)), tokens)
    kind = setting.type or (
        "amount" if _are_quantities(name, values) else _infer_type(name, values, cells)
    )
    return Column(_typed(f"{group}.{name}", kind, values), setting, values, cells)


def _with_documents(
    places: Sequence[tuple[str, int]], tokens: Sequence[Tokens]
) -> tuple[list[str], Cells]:
    return [value for value, _ in places], Mapped(lambda cell: (cell[0], tokens[cell[1]]), places)


def _typed(name: str, kind: FieldType, values: list[str]) -> Field:
    field = Field(name=name, type=kind)
    with_months = Field(name=name, type=kind, months=True)
    months = sum(
        not field.read_label(cell) and bool(with_months.read_label(cell)) for cell in values
    )
    if months > 0.02 * len(values):
        field = with_months
    if bad := [value for value in values if field.read_label(value) is None]:
        logger.warning(
            "Field %s: %d of %d labels are no %s, such as %r. Correct them, or set "
            "data.fields.%s.type to text.",
            *(name, len(bad), len(values), kind, bad[0], name),
        )
    return field


def _words(name: str) -> str:
    return regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|[\W_]+", " ", name).lower().strip()


def _are_quantities(name: str, labels: list[str]) -> bool:
    """Small numbers in rows count something, unless they are named or padded as codes are."""
    words, values = _words(name), [plain(label).strip() for label in labels]
    if _QUANTITY_NAME.search(words):
        numbers = sum(parse_amount(value) is not None for value in values)
    elif (
        _IDENTIFIER_NAME.search(words)
        or _ROW_CODE_NAME.fullmatch(words)
        or any(regex.match(r"0\d", value) for value in values)
    ):
        return False
    else:
        numbers = sum(bool(_SMALL_NUMBER.fullmatch(value)) for value in values)
    return numbers >= max(_LEAST_TYPED * len(values), 1)


def _infer_type(name: str, values: list[str], cells: Cells) -> FieldType:
    words = _words(name)
    named_identifier = bool(_IDENTIFIER_NAME.search(words))

    def mostly(kind: FieldType, months: bool = False) -> bool:
        field = Field(name=name, type=kind, months=months)
        bad = sum(field.read_label(value) is None for value in values)
        # One bad cell among four says little more than one among five.
        return bool(values) and bad <= max((1 - _LEAST_TYPED) * len(values) + 1e-9, len(values) > 3)

    # 20180304 may as well be an invoice's number.
    all_digits = sum(value.strip().isdecimal() for value in values) > len(values) / 2
    named_date = _DATE_NAME.search(words) and not named_identifier
    short = sum(bool(_SHORT_CODE.fullmatch(plain(value).strip())) for value in values)
    coded = (
        all_digits or short > len(values) / 2 or (named_identifier and not _DATE_NAME.search(words))
    )
    if mostly("date") and (not coded or named_date or _reworded("date", cells)):
        return "date"
    if mostly("duration"):
        return "duration"
    if mostly("amount"):
        return "amount" if _are_amounts(words, values, cells) else "text"
    return "date" if not (named_identifier or coded) and mostly("date", months=True) else "text"


def _are_amounts(name: str, labels: list[str], cells: Cells) -> bool:
    """Whether numbers are sums, not identifiers that would be changed by being read as sums."""
    values = [plain(value).strip() for value in labels]
    # No sum is padded with zeros, unless it is in a form for sums: 007.50.
    if any(regex.fullmatch(r"0\d[\d ]*", value) for value in values):
        return False
    if any(regex.match(r"0\d|\+\d", value) for value in values) and not _MONEY_NAME.search(name):
        return False
    if _IDENTIFIER_NAME.search(name):
        priced = any(regex.search(r"\p{Sc}|\d[.,]\d\d$", value) for value in values)
        return bool(_MONEY_NAME.search(name)) and (priced or _reworded("amount", cells))
    if _MONEY_NAME.search(name):
        return True
    undecided = sum(_may_be_a_code(value.strip()) for value in labels)
    return undecided < 0.9 * len(values) or _reworded("amount", cells)


def _may_be_a_code(value: str) -> bool:
    """Digits alone or in groups, as in 555.123.456, or with letters, as in R100, 2.5m and 12CR."""
    if regex.fullmatch(r"\d+(?:[ .]\d{3}){2,}|[\d ]+|[\d.,]+[km]|\d+ ?(?:[cd]r|-)", plain(value)):
        return True
    amount = parse_amount(value)
    if amount is None:
        return True
    lettered = regex.fullmatch(r"[A-Za-z]{1,4}-\d+|[A-Za-z]{1,2} ?\d+", value)
    wordlike = any(each.only_as for each in amount.currencies.values())
    return bool(lettered or (wordlike and not regex.search(r"[.,]\d\d\b", value)))


def _reworded(kind: FieldType, cells: Cells) -> bool:
    """Whether the pages often print these values in other forms, which no identifier has."""
    field = Field(name="", type=kind)
    sample = cells[:_DIGITS_SAMPLE]
    reworded = 0
    for value, tokens in sample:
        printed = {plain(tokens.printed(span)) for span in align(field, value, tokens)}
        digits = {text.replace(" ", "").lstrip("0") for text in printed}
        label = plain(value).replace(" ", "").lstrip("0")
        reworded += bool(printed) and not any(map(label.endswith, digits))
    return reworded > 0.1 * len(sample)


def _drops_signs(column: Column) -> bool:
    """Whether the pages mostly print as negative what the table never does, as with discounts."""
    field = column.field
    if any(field.label_key(value).startswith("-") for value in column.values):
        return False
    negative = [
        all(read_value(field, tokens, span).key.startswith("-") for span in spans)
        for value, tokens in column.cells[:_DIGITS_SAMPLE]
        if (spans := align(field, value, tokens))
    ]
    return sum(negative) >= max(LEAST_MENDED, len(negative) / 2)


def _with_conventions(column: Column) -> Field:
    field = column.field
    if field.type == "amount" and _drops_signs(column):
        return field.model_copy(update={"conventions": ("no signs",)})
    if field.type not in ("text", "duration"):
        return field
    pairs = [
        ({text for span in spans if (text := field.read(tokens.printed(span)))}, tidy(value))
        for value, tokens in spread(column.cells)
        if (spans := align(field, value, tokens))
    ]
    pairs = [(readings, label) for readings, label in pairs if readings]
    candidates = TEXT_CONVENTIONS if field.type == "text" else DURATION_CONVENTIONS
    return field.model_copy(update={"conventions": learn_conventions(pairs, candidates)})
