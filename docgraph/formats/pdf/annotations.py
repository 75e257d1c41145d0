"""What is laid over a PDF page: form fields, typed notes and stamps."""

from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.formats.pdf.frame import Rects

_WRITTEN = (
    pdfium_c.FPDF_ANNOT_WIDGET,
    pdfium_c.FPDF_ANNOT_FREETEXT,
    pdfium_c.FPDF_ANNOT_STAMP,
    pdfium_c.FPDF_ANNOT_WATERMARK,
)
_NEVER_COVERING = (pdfium_c.FPDF_ANNOT_LINK, pdfium_c.FPDF_ANNOT_POPUP)
_UNSHOWN = pdfium_c.FPDF_ANNOT_FLAG_HIDDEN | pdfium_c.FPDF_ANNOT_FLAG_NOVIEW
_UNDRAWN = "It has a typed note that is stored without its look; print the PDF to a new one."


class Annotations(NamedTuple):
    """Those that a viewer shows."""

    rects: Rects
    # Their text may be curves.
    stamps: Rects
    # The indices of those that may hold text.
    written: list[int]
    doubt: str | None


def find_annotations(page: pdfium.PdfPage) -> Annotations:
    rects, stamps, written, doubt = [], [], [], None
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation, edges = pdfium_c.FPDFPage_GetAnnot(page, index), pdfium_c.FS_RECTF()
        kind = pdfium_c.FPDFAnnot_GetSubtype(annotation)
        if kind not in _NEVER_COVERING and not pdfium_c.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
            pdfium_c.FPDFAnnot_GetRect(annotation, edges)
            corners = np.sort([[edges.left, edges.bottom], [edges.right, edges.top]], axis=0)
            rects.append(corners)
            if kind in _WRITTEN:
                written.append(index)
            if kind == pdfium_c.FPDF_ANNOT_STAMP:
                stamps.append(corners)
            if kind == pdfium_c.FPDF_ANNOT_FREETEXT and not pdfium_c.FPDFAnnot_HasKey(
                annotation, b"AP"
            ):
                doubt = _UNDRAWN
        pdfium_c.FPDFPage_CloseAnnot(annotation)
    return Annotations(np.reshape(rects, (-1, 4)), np.reshape(stamps, (-1, 4)), written, doubt)


def flatten(page: pdfium.PdfPage) -> bool:
    """Make the written annotations the page's last object, from the next time that it is loaded.

    The rest of the page is then spoilt: PDFium drops the fonts and pictures that it inherits.
    """
    written = set(find_annotations(page).written)
    for index in reversed(range(pdfium_c.FPDFPage_GetAnnotCount(page))):
        if index not in written:
            pdfium_c.FPDFPage_RemoveAnnot(page, index)
    # PDFium takes an inherited size for US Letter.
    edges = page.get_bbox()
    page.set_mediabox(*edges)
    page.set_cropbox(*edges)
    outcome = pdfium_c.FPDFPage_Flatten(page, pdfium_c.FLAT_NORMALDISPLAY)
    return bool(outcome == pdfium_c.FLATTEN_SUCCESS)
