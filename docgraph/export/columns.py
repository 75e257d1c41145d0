"""A model's records as the rows of tables."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from docgraph.fields.schema import Field, Group, Schema
from docgraph.records import (
    Classification,
    ClassifiedExtraction,
    Extraction,
    Failure,
    Reason,
    Record,
    Value,
)

Cell = str | int | float | bool | Decimal | datetime.date | None


@dataclass(frozen=True)
class Columns:
    """A model's records as a table, with a row a document. A model has fields or classes.

    Each group of rows has a further table.
    """

    fields: Sequence[Field] = ()
    classes: Sequence[str] = ()
    groups: Sequence[Group] = ()

    def headers(self) -> list[list[str]]:
        """The main table's, and then each group's."""
        return [self.header(), *map(_group_header, self.groups)]

    def rows(self, record: Record) -> Iterator[tuple[int, list[Cell]]]:
        """A record's rows, each with its table's place among the `headers`."""
        yield 0, self.row(record)
        if isinstance(record, Extraction):
            for place, group in enumerate(self.groups, 1):
                yield from ((place, row) for row in _group_rows(group, record, group.cells))

    def header(self) -> list[str]:
        if self.classes:
            scores = [f"score.{name}" for name in self.classes]
            return ["file", "label", "confidence", "review", "pages", "error", *scores, "reasons"]
        names = [field.name for field in self.fields]
        details = [f"{field.name}.{part}" for field, part in _details(self.fields)]
        return _around(["file"], names, ["review", "pages", "error", *details, "reasons"])

    def row(self, record: Record) -> list[Cell]:
        row: list[Cell]
        match record:
            case Failure():
                blanks = [None] * (2 if self.classes else len(self.fields))
                row = [record.file, *blanks, record.review, None, record.error]
                row += [None] * (len(self.header()) - len(row) - 1)
            case Classification():
                scores = [record.scores[name] for name in self.classes]
                verdict = record.label, record.confidence, record.review
                row = [record.file, *verdict, record.pages, None, *scores]
            case Extraction():
                cells = _value_cells(self.fields, self.fields, record.fields)
                details = [
                    _detail(record, field.name, part) for field, part in _details(self.fields)
                ]
                row = [record.file, *cells, record.review, record.pages, None, *details]
        return [*row, _reasons(record)]


@dataclass(frozen=True, kw_only=True)
class PipelineColumns(Columns):
    """Classes, with all their extractors' fields and groups. Those of one name share a column."""

    schemas: Mapping[str, Schema]
    # What is told of a document's place in its file, besides its pages.
    extras: Sequence[str]

    @classmethod
    def of(cls, classes: Sequence[str], schemas: Mapping[str, Schema], parts: bool) -> Self:
        cells: dict[str, list[Field]] = {}
        for group in (group for schema in schemas.values() for group in schema.groups):
            cells.setdefault(group.name, []).extend(group.cells)
        return cls(
            _merged(field for schema in schemas.values() for field in schema.fields),
            classes,
            [Group(name=name, cells=_merged(own)) for name, own in cells.items()],
            schemas=schemas,
            extras=["cut_confidence", *["part"] * parts],
        )

    def headers(self) -> list[list[str]]:
        return [self.header(), *(_group_header(group, "page_range") for group in self.groups)]

    def rows(self, record: Record) -> Iterator[tuple[int, list[Cell]]]:
        yield 0, self.row(record)
        if isinstance(record, ClassifiedExtraction):
            own = {group.name: group.cells for group in self.schemas[record.label].groups}
            for place, group in enumerate(self.groups, 1):
                for file, *rest in _group_rows(group, record, own.get(group.name, ())):
                    yield place, [file, _page_range(record), *rest]

    def header(self) -> list[str]:
        details = [f"{field.name}.{part}" for field, part in _details(self.fields)]
        scores = [f"score.{name}" for name in self.classes]
        return _around(
            ["file", "page_range", "label", "confidence"],
            [field.name for field in self.fields],
            ["review", "pages", "error", *self.extras, *details, *scores, "reasons"],
        )

    def row(self, record: Record) -> list[Cell]:
        def told(*keys: str) -> list[Cell]:
            return [getattr(record, key, None) for key in keys]

        parts = _details(self.fields)
        cells: list[Cell] = [None] * len(self.fields)
        details: list[Cell] = [None] * len(parts)
        if isinstance(record, ClassifiedExtraction):
            cells = _value_cells(self.fields, self.schemas[record.label].fields, record.fields)
            details = [_detail(record, field.name, part) for field, part in parts]
        scores = getattr(record, "scores", {})
        return [
            *(record.file, _page_range(record), *told("label", "confidence"), *cells),
            *(*told("review", "pages", "error", *self.extras), *details),
            *(*map(scores.get, self.classes), _reasons(record)),
        ]


def _merged(fields: Iterable[Field]) -> tuple[Field, ...]:
    """One of each name: an amount if any is, as that has the most columns."""
    merged: dict[str, Field] = {}
    for field in fields:
        if field.name not in merged or field.type == "amount":
            merged[field.name] = field
    return tuple(merged.values())


def _page_range(record: Record) -> Cell:
    """As a JSON list, since a spreadsheet would take 3-5 for a date."""
    return json.dumps(record.page_range) if record.page_range else None


def _reasons(record: Record) -> Cell:
    return " | ".join(map(_reason_text, record.reasons)) or None


def _group_header(group: Group, *keys: str) -> list[str]:
    details = [f"{cell.name}.{part}" for cell, part in _details(group.cells)]
    names = [cell.name for cell in group.cells]
    return _around(["file", *keys, "row"], names, ["confidence", "review", *details])


def _group_rows(group: Group, record: Extraction, own: Sequence[Field]) -> Iterator[list[Cell]]:
    parts = _details(group.cells)
    for number, row in enumerate(record.rows.get(group.name, ()), 1):
        values = {name: [value] if value else [] for name, value in row.cells.items()}
        cells = _value_cells(group.cells, own, values)
        details = [getattr(row.cells.get(cell.name), part, None) for cell, part in parts]
        yield [record.file, number, *cells, row.confidence, row.review, *details]


def _around(before: list[str], names: list[str], after: list[str]) -> list[str]:
    """Our columns around the user's. A field may well be called "pages", and it keeps its name."""
    taken, ours = set(names), []
    for name in (*before, *after):
        while name in taken:
            name = f"_{name}"
        taken.add(name)
        ours.append(name)
    return [*ours[: len(before)], *names, *ours[len(before) :]]


def _details(fields: Sequence[Field]) -> list[tuple[Field, str]]:
    """The currency codes come last, so that programs find the other columns in their places."""
    parts = [
        (field, part)
        for field in fields
        for part in ("text", "currency", "confidence", "page")
        if part != "currency" or field.type == "amount"
    ]
    return parts + [(field, "currency_code") for field in fields if field.type == "amount"]


def _detail(record: Extraction, name: str, part: str) -> Cell:
    values = record.fields.get(name, [])
    if part == "confidence" and not values:
        return record.absent.get(name)
    return _one_or_list([getattr(value, part) for value in values])


def _reason_text(reason: Reason) -> str:
    row, page = reason.row and f"row {reason.row}", reason.page and f"page {reason.page}"
    about = ", ".join(part for part in (reason.field, row, page) if part)
    return f"{reason.code}{f' ({about})' if about else ''}: {reason.message}"


def _one_or_list(items: list[Any]) -> Cell:
    return json.dumps(items, ensure_ascii=False) if items[1:] else next(iter(items), None)


def _value_cells(
    columns: Sequence[Field], own: Sequence[Field], values: Mapping[str, list[Value]]
) -> list[Cell]:
    """`own` are the fields as the record's model has them."""
    cells = {field.name: _value_cell(field, values[field.name]) for field in own}
    return [cells.get(column.name) for column in columns]


def _value_cell(field: Field, values: list[Value]) -> Cell:
    if len(values) == 1 and (value := values[0].value):
        if field.type == "amount":
            return Decimal(value)
        if field.type == "date" and len(value) == len("2018-12-25"):
            return datetime.date.fromisoformat(value)
    # An empty cell would say that the document lacks the field.
    return _one_or_list([value.value or value.text for value in values])
