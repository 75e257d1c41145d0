"""A model's records as the rows of a table."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from docgraph.fields.schema import Field
from docgraph.records import Classification, Extraction, Failure, Reason, Record, Value

Cell = str | int | float | bool | Decimal | datetime.date | None


@dataclass(frozen=True)
class Columns:
    """A model's records as a table, with a row a document. A model has fields or classes."""

    fields: Sequence[Field] = ()
    classes: Sequence[str] = ()

    def header(self) -> list[str]:
        if self.classes:
            scores = [f"score.{name}" for name in self.classes]
            return ["file", "label", "confidence", "review", "pages", "error", *scores, "reasons"]
        names = [field.name for field in self.fields]
        details = [f"{field.name}.{part}" for field, part in self._details()]
        header = ["file", *names]
        for name in ("review", "pages", "error", *details, "reasons"):
            # A field may well be called "pages", and it keeps its name.
            while name in header:
                name = f"_{name}"
            header.append(name)
        return header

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
                cells = [_value_cell(field, record.fields[field.name]) for field in self.fields]
                details = [_detail(record, field.name, part) for field, part in self._details()]
                row = [record.file, *cells, record.review, record.pages, None, *details]
        return [*row, " | ".join(map(_reason_text, record.reasons)) or None]

    def _details(self) -> list[tuple[Field, str]]:
        """The currency codes come last, so that programs find the other columns in their places."""
        parts = [
            (field, part)
            for field in self.fields
            for part in ("text", "currency", "confidence", "page")
            if part != "currency" or field.type == "amount"
        ]
        return parts + [(field, "currency_code") for field in self.fields if field.type == "amount"]


def _detail(record: Extraction, name: str, part: str) -> Cell:
    if part == "confidence" and not record.fields[name]:
        return record.absent.get(name)
    return _one_or_list([getattr(value, part) for value in record.fields[name]])


def _reason_text(reason: Reason) -> str:
    about = ", ".join(filter(None, [reason.field, f"page {reason.page}" if reason.page else None]))
    return f"{reason.code}{f' ({about})' if about else ''}: {reason.message}"


def _one_or_list(items: list[Any]) -> Cell:
    return json.dumps(items, ensure_ascii=False) if items[1:] else next(iter(items), None)


def _value_cell(field: Field, values: list[Value]) -> Cell:
    if len(values) == 1 and (value := values[0].value):
        if field.type == "amount":
            return Decimal(value)
        if field.type == "date" and len(value) == len("2018-12-25"):
            return datetime.date.fromisoformat(value)
    # An empty cell would say that the document lacks the field.
    return _one_or_list([value.value or value.text for value in values])
