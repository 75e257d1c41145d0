"""A pipeline's records as its report lists them: those of one file together."""

from collections.abc import Sequence
from typing import Any

from docgraph.records import Record


def file_summary(records: Sequence[Record]) -> dict[str, Any]:
    """It has what the list needs of any record, and the file's own as `documents`."""
    documents: list[dict[str, Any]] = [{"label": None, **record.model_dump()} for record in records]
    keys = "confidence", "cut_confidence"
    return {
        "file": records[0].file,
        "pages": documents[-1]["page_range"][1],
        "confidence": min(
            (each[key] for each in documents for key in keys if key in each), default=0
        ),
        "review": any(record.review for record in records),
        "reasons": [reason for document in documents for reason in document["reasons"]],
        "documents": documents,
    }


def pages_at_cuts(records: Sequence[Record]) -> set[int]:
    """The indices of those on both sides of each cut, and of each that may have been missed."""
    starts = [record.page_range[0] for record in records if record.page_range]
    doubted = [each.page for record in records for each in record.reasons if each.code == "cut"]
    return {max(page - back, 0) for page in filter(None, starts + doubted) for back in (1, 2)}
