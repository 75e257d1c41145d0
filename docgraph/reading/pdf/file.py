"""PDF files as pages: opening them, rendering them, and fetching their text layer."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from docgraph.errors import DocumentError
from docgraph.reading.options import Limits
from docgraph.reading.pdf.layer import TextLayer, read_text_layer
from docgraph.reading.pictures import scaled

# PDFium is not thread-safe, even across documents.
_PDFIUM = threading.RLock()
_TAIL_BYTES = 1 << 20
_TYPED_ANNOTATIONS = (pdfium_c.FPDF_ANNOT_WIDGET, pdfium_c.FPDF_ANNOT_FREETEXT)


class PdfFile:
    """An open PDF. Its pages count from 0, and are loaded one at a time."""

    def __init__(self, path: Path, limits: Limits, password: str | None = None) -> None:
        self._limits = limits
        self._file = path.open("rb")
        self.needs_password = False
        try:
            self._check_ending()
            with _PDFIUM:
                self._pdf = self._open(password)
        except BaseException:
            self._file.close()
            raise
        try:
            with _PDFIUM:
                self._count = len(self._pdf)
                # Also true of a file that opens with no password.
                self.encrypted = pdfium_c.FPDF_GetSecurityHandlerRevision(self._pdf) != -1
                limits.check_pages(self._count)
                self._pdf.init_forms()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with _PDFIUM:
            self._pdf.close()
        self._file.close()

    def size(self, index: int) -> tuple[float, float]:
        """The page's size in points, as a viewer shows it."""
        with self._page(index) as page:
            return page.get_size()

    def text_layer(self, index: int) -> TextLayer:
        with self._page(index) as page:
            # Filled form fields and typed notes join the text layer only once flattened.
            if not _has_typed_annotations(page):
                return read_text_layer(page)
            pdfium_c.FPDFPage_Flatten(page, pdfium_c.FLAT_NORMALDISPLAY)
        with self._page(index) as page:
            return read_text_layer(page)

    def render(self, index: int, scale: float) -> Image.Image:
        """The page at `scale` pixels a point."""
        with self._page(index) as page:
            for picture in page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]):
                self._limits.check_pixels(*picture.get_px_size())
            with closing(page.render(scale, rev_byteorder=True, limit_image_cache=True)) as bitmap:
                # PDFium rounds sizes up. Cropping also copies the pixels out of its buffer.
                size = scaled(page.get_size(), scale)
                return bitmap.to_pil().crop((0, 0, *size)).convert("RGB")

    def _check_ending(self) -> None:
        """PDFium repairs some files that were cut off, and shows what is missing as blank."""
        size = self._file.seek(0, os.SEEK_END)
        self._file.seek(max(size - _TAIL_BYTES, 0))
        tail = self._file.read()
        ending = max(tail.rfind(b"startxref"), tail.rfind(b"%%EOF"))
        if ending < 0 or b" 0 obj" in tail[ending:]:
            raise DocumentError(
                "The PDF is damaged or cut off: its end is missing. Get a new copy."
            )

    def _open(self, password: str | None) -> pdfium.PdfDocument:
        try:
            return pdfium.PdfDocument(self._file, password if self.needs_password else None)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium_c.FPDF_ERR_SECURITY:
                message = "The PDF is encrypted by a certificate or DRM; save an open copy."
            elif error.err_code != pdfium_c.FPDF_ERR_PASSWORD:
                message = "The PDF is damaged, cut off or has no pages; get a new copy."
            elif not password:
                message = "The PDF is encrypted; pass --password."
            elif self.needs_password:
                message = "The PDF is encrypted, and the password is wrong."
            else:
                self.needs_password = True
                return self._open(password)
            raise DocumentError(message) from error

    @contextmanager
    def _page(self, index: int) -> Iterator[pdfium.PdfPage]:
        try:
            with _PDFIUM, closing(self._pdf[index]) as page:
                yield page
        except pdfium.PdfiumError as error:
            raise DocumentError(
                f"Page {index + 1} of the PDF is damaged or cut off; get a new copy."
            ) from error


def _has_typed_annotations(page: pdfium.PdfPage) -> bool:
    for index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_c.FPDFPage_GetAnnot(page, index)
        subtype = pdfium_c.FPDFAnnot_GetSubtype(annotation)
        pdfium_c.FPDFPage_CloseAnnot(annotation)
        if subtype in _TYPED_ANNOTATIONS:
            return True
    return False
