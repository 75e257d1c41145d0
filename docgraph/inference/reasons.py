"""The reasons for review that models, fields and rows have in common."""

from collections.abc import Sequence
from itertools import count

from docgraph.document import Document
from docgraph.fields.in_context import InContext
from docgraph.fields.schema import Field
from docgraph.inference.calibration import Promise
from docgraph.inference.familiarity import Familiarity
from docgraph.records import Reason


def document_reasons(
    document: Document, familiarity: Familiarity, numbers: Sequence[int] = ()
) -> list[Reason]:
    reasons = [
        Reason(code="illegible", page=number, message=f"Page {number}: {page.doubt}")
        for number, page in zip(numbers or count(1), document.pages, strict=False)
        if page.doubt
    ]
    if not familiarity.knows(document):
        message = "The document is unlike those that the model was trained on."
        reasons.append(Reason(code="unfamiliar", message=message))
    return reasons


def misreading(field: Field, read: InContext, owner: str, row: int | None = None) -> list[Reason]:
    """What is wrong with a value or a cell as it was read. `owner` is its field or its group."""
    if read.value is None:
        message = f'The {field.name} "{read.text}" is no {field.type}.'
        return [Reason(code="invalid", field=owner, row=row, message=message)]
    if read.doubt:
        return [Reason(code="ambiguous", field=owner, row=row, message=read.doubt)]
    return []


def shortfall(subject: str, confidence: float, promise: Promise) -> str:
    """The message for a confidence that needs review."""
    if promise.threshold is None:
        return (
            f"{subject} has a confidence of {confidence:.3f}, but the model was checked on too few "
            "documents, or was too often wrong, to pass any unread."
        )
    return f"{subject} has a confidence of only {confidence:.3f}."
