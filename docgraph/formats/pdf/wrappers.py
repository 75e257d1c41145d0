"""PDFs whose pages only stand in for what they hold: portfolios and XFA forms."""

import io
import re
from contextlib import closing

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.errors import DocumentError


def refuse_wrappers(pdf: pdfium.PdfDocument) -> None:
    if _is_dynamic_form(pdf):
        raise DocumentError(
            "The PDF is an XFA form, whose pages only Adobe Reader can lay out; "
            "print it from there to a new PDF."
        )
    if _is_portfolio(pdf):
        raise DocumentError(
            "The PDF is a portfolio of other files; save them out of it, and read those."
        )


def _is_dynamic_form(pdf: pdfium.PdfDocument) -> bool:
    kind = pdf.get_formtype()
    if kind == pdfium_c.FORMTYPE_XFA_FOREGROUND and len(pdf) == 1:
        # A static form has ordinary fields too, and is read by those.
        with closing(pdf[0]) as page:
            return bool(pdfium_c.FPDFPage_GetAnnotCount(page) == 0)
    return bool(kind == pdfium_c.FORMTYPE_XFA_FULL)


def _is_portfolio(pdf: pdfium.PdfDocument) -> bool:
    if not pdf.count_attachments() or len(pdf) > 1:
        return False
    # PDFium has no call for the catalogue, but writes it out uncompressed.
    copy = io.BytesIO()
    pdf.save(copy)
    return re.search(rb"/Collection(?:<<| \d+ 0 R)", copy.getbuffer()) is not None
