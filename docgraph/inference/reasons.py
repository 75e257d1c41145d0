"""The reasons for review that hold for a whole document, whichever model read it."""

from docgraph.document import Document
from docgraph.inference.calibration import Promise
from docgraph.inference.familiarity import Familiarity
from docgraph.records import Reason


def document_reasons(document: Document, familiarity: Familiarity) -> list[Reason]:
    reasons = [
        Reason(code="illegible", page=number, message=f"Page {number}: {page.doubt}")
        for number, page in enumerate(document.pages, 1)
        if page.doubt
    ]
    if not familiarity.knows(document):
        message = "The document is unlike those that the model was trained on."
        reasons.append(Reason(code="unfamiliar", message=message))
    return reasons


def shortfall(subject: str, confidence: float, promise: Promise) -> str:
    """The message for a confidence that needs review."""
    if promise.threshold is None:
        return (
            f"{subject} has a confidence of {confidence:.3f}, but the model was checked on too few "
            "documents, or was too often wrong, to pass any unread."
        )
    return f"{subject} has a confidence of only {confidence:.3f}."
