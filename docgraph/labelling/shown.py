"""A document as the page shows it: a record with its labels, and suggestions where it has none."""

from typing import Any

from docgraph.fields.alignment.rows import align_rows
from docgraph.fields.schema import Field, Group, Schema
from docgraph.fields.tokens import Tokens
from docgraph.labelling.tables.contents import UNKNOWN, Label, Labelled
from docgraph.labelling.values import remark_on, spans_of, unambiguous, where
from docgraph.records import Classification, Extraction, Record, Row, Value

Shown = dict[str, Any]

# A model of a few documents promises nothing, and so asks for a review of everything.
_SURE = 0.9
_OF_EVERY_RECORD = ("doubtful", "missing")


def shown_extraction(
    schema: Schema, labels: Labelled, record: Record | None, tokens: Tokens
) -> Shown:
    """`suggested` names the parts on which the model has an opinion, if only that there is none."""
    found = record if isinstance(record, Extraction) else Extraction(file="", pages=0, fields={})
    shown: Shown = {"fields": {}, "rows": {}, "drafts": {}, "absent": {}, "suggested": []}
    for field in schema.fields:
        label = labels[field.name]
        own = [_labelled_value(field, text, tokens) for (text,) in label.rows]
        values = [] if label.whole else found.fields.get(field.name, [])
        suggested = (_suggested_value(field, value) for value in values)
        others = [each for each in suggested if (each["label"],) not in label.rows]
        shown["fields"][field.name] = own + others
    for group in schema.groups:
        label = labels[group.name]
        rows = [] if label.whole else found.rows.get(group.name, [])
        own, others = _labelled_rows(group, label, tokens), [_suggested_row(group, r) for r in rows]
        shown["rows"][group.name] = own if label.whole else others
        shown["drafts"][group.name] = [] if label.whole else own
    for name in (*found.fields, *found.rows):
        if name in labels and not labels[name].whole:
            shown["suggested"].append(name)
            if name in found.absent:
                shown["absent"][name] = found.absent[name]
    reasons = [e for e in _reasons(found) if e.get("field") in (None, *shown["suggested"])]
    return shown | {"reasons": reasons}


def shown_class(column: str, record: Record | None) -> Shown:
    if not isinstance(record, Classification):
        return {"label": None, "scores": {}, "reasons": [], "suggested": []}
    opinion = record.model_dump(include={"label", "scores"})
    return opinion | {"reasons": _reasons(record), "suggested": [column]}


def _reasons(record: Extraction | Classification) -> list[Shown]:
    return [each.model_dump() for each in record.reasons if each.code not in _OF_EVERY_RECORD]


def _suggested_value(field: Field, value: Value) -> Shown:
    label = value.text if value.value is None else unambiguous(field, value.value)
    return value.model_dump() | {
        "label": label,
        "review": value.review and value.confidence < _SURE,
    }


def _suggested_row(group: Group, row: Row) -> Shown:
    cells = {
        cell.name: _suggested_value(cell, value)
        for cell in group.cells
        if (value := row.cells.get(cell.name))
    }
    doubted = row.review and row.confidence < _SURE
    return {"cells": cells, "confidence": row.confidence, "review": doubted}


def _labelled(field: Field, text: str, places: list[Shown], is_found: bool) -> Shown:
    remark = "Not labelled yet." if text == UNKNOWN else remark_on(field, text, is_found)
    return {"text": text, "value": text, "label": text, "saved": places, "remark": remark}


def _labelled_value(field: Field, text: str, tokens: Tokens) -> Shown:
    spans = spans_of(field, text, tokens)
    return _labelled(field, text, where(tokens, spans[:1]), bool(spans))


def _labelled_rows(group: Group, label: Label, tokens: Tokens) -> list[Shown]:
    """In page order, as far as they are found."""
    names = [cell.name for cell in group.cells]
    rows = [dict(zip(names, row, strict=True)) for row in label.rows]
    known = [{name: text for name, text in row.items() if text != UNKNOWN} for row in rows]
    found = align_rows(group, known, tokens) if rows else []
    shown = []
    for row, places in zip(rows, found, strict=True):
        cells = {
            # A quantity of 1 often goes without saying, so a cell that is not found is no slip.
            cell.name: _labelled(cell, text, where(tokens, places.get(cell.name, [()])[0]), True)
            for cell in group.cells
            if (text := row[cell.name])
        }
        start = max((each[0][0].start for each in places.values()), default=len(tokens))
        shown.append((start, {"cells": cells}))
    return [row for _, row in sorted(shown, key=lambda pair: pair[0])]
