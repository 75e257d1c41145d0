"""What a PDF page shows besides its text layer, and whether that may be text too."""

import ctypes
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.document import Box, Segment

# Pictures that cover this share of a page may be a pasted scan.
_LARGE_PICTURES = 0.12
# A picture with this share of it under text is a background.
_BACKGROUND_COVER = 0.15
_FEW_WORDS, _MANY_PATHS = 12, 20
_IMAGE, _PATH = pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_PATH


def reveal_lone_characters(page: pdfium.PdfPage) -> None:
    """Keep PDFium from dropping a character that is drawn alone in a font this machine lacks.

    With no glyph it has no width, and PDFium skips such text. An outline gives it one.
    """
    handle, edges = page.raw, [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium_c.FPDFPage_CountObjects(handle)):
        drawn = pdfium_c.FPDFPage_GetObject(handle, index)
        font = pdfium_c.FPDFTextObj_GetFont(drawn)
        if not font or pdfium_c.FPDFFont_GetIsEmbedded(font):
            continue
        pdfium_c.FPDFPageObj_GetBounds(drawn, *edges)
        if edges[2].value - edges[0].value < 0.1:
            pdfium_c.FPDFTextObj_SetTextRenderMode(drawn, pdfium_c.FPDF_TEXTRENDERMODE_STROKE)
            pdfium_c.FPDFPageObj_SetStrokeWidth(drawn, 0.2)
            pdfium_c.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)  # Measures it again.


def picture_bounds(page: pdfium.PdfPage) -> Iterator[tuple[float, float, float, float]]:
    """Left, bottom, right and top of each picture, in the page's own coordinates."""
    # Wrapping every object is slow, and most pages have no picture.
    kinds = (
        pdfium_c.FPDFPageObj_GetType(pdfium_c.FPDFPage_GetObject(page.raw, index))
        for index in range(pdfium_c.FPDFPage_CountObjects(page))
    )
    if {_IMAGE, pdfium_c.FPDF_PAGEOBJ_FORM}.isdisjoint(kinds):
        return
    for picture in page.get_objects([_IMAGE]):
        bounds, holder = picture.get_bounds(), picture.container
        while holder is not None:
            bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
        yield bounds


def may_hide_text(page: pdfium.PdfPage, pictures: list[Box], segments: list[Segment]) -> bool:
    """Whether the page is worth OCR: it has a scan on it, or little but letters drawn as curves."""
    if sum(len(segment.words) for segment in segments) < _FEW_WORDS:
        paths = sum(1 for _ in page.get_objects([_PATH]))
        stamps = pdfium_c.FPDFPage_GetAnnotCount(page)
        return bool(pictures) or (paths >= _MANY_PATHS if segments else paths + stamps > 0)
    unread = 0.0
    for picture in pictures:
        area = picture.width * picture.height
        # A tiny picture cannot be a background, and a page may have thousands.
        if area < 0.01 or _text_over(picture, segments) < _BACKGROUND_COVER * area:
            unread += area
    return unread > _LARGE_PICTURES


def _text_over(picture: Box, segments: list[Segment]) -> float:
    return sum(
        max(min(picture.right, right) - max(picture.left, left), 0)
        * max(min(picture.bottom, bottom) - max(picture.top, top), 0)
        for left, top, right, bottom in (segment.box for segment in segments)
    )
