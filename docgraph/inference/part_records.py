"""Making the record of a file's part from those that it got as a document of its own."""

from typing import Any, TypeVar

from docgraph.errors import DocumentError
from docgraph.records import (
    Classification,
    ClassifiedExtraction,
    Extraction,
    Failure,
    Reason,
    Record,
    Row,
    Value,
)

_Prediction = TypeVar("_Prediction", Classification, Extraction)


def in_range(
    record: Classification, first: int, last: int, confidence: float | None = None
) -> Classification:
    return record.model_copy(update={"page_range": (first, last), "cut_confidence": confidence})


def labelled(record: Classification, label: str) -> Classification:
    """With the class that a person gave it."""
    reasons = [reason for reason in record.reasons if reason.code == "illegible"]
    scores = {label: 1.0} | {name: 0.0 for name in record.scores if name != label}
    verdict = {"label": label, "confidence": 1.0, "scores": scores}
    return record.model_copy(update=verdict | {"reasons": reasons, "review": bool(reasons)})


def joined(classified: Classification, extracted: Extraction | DocumentError) -> Record:
    if isinstance(extracted, DocumentError):
        return Failure(file=classified.file, page_range=classified.page_range, error=str(extracted))
    found: dict[str, Any] = {
        "fields": extracted.fields,
        "rows": extracted.rows,
        "absent": extracted.absent,
        "review": classified.review or extracted.review,
        "reasons": list(dict.fromkeys(classified.reasons + extracted.reasons)),
    }
    return ClassifiedExtraction(**dict(classified) | found)


def moved(record: _Prediction, by: int) -> _Prediction:
    """With every page's number greater by so much."""
    update: dict[str, Any] = {"reasons": [_moved_reason(reason, by) for reason in record.reasons]}
    if isinstance(record, Extraction):
        fields, groups = record.fields.items(), record.rows.items()
        update["fields"] = {name: [_moved(each, by) for each in own] for name, own in fields}
        update["rows"] = {name: [_moved_row(row, by) for row in own] for name, own in groups}
    return record.model_copy(update=update)


def _moved(value: Value, by: int) -> Value:
    rest = [place.model_copy(update={"page": place.page + by}) for place in value.continued or ()]
    return value.model_copy(update={"page": value.page + by, "continued": rest or None})


def _moved_row(row: Row, by: int) -> Row:
    cells = {name: value and _moved(value, by) for name, value in row.cells.items()}
    return row.model_copy(update={"cells": cells})


def _moved_reason(reason: Reason, by: int) -> Reason:
    if reason.page is None:
        return reason
    message = reason.message.replace(f"Page {reason.page}:", f"Page {reason.page + by}:", 1)
    return reason.model_copy(update={"page": reason.page + by, "message": message})
