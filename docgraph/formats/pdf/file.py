"""PDF files as pages: opening them, rendering them, and fetching their text layer."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image

from docgraph.errors import DocumentError
from docgraph.formats.limits import Limits
from docgraph.formats.pdf.annotations import flatten
from docgraph.formats.pdf.drawings import IMAGE, Drawings
from docgraph.formats.pdf.frame import Frame
from docgraph.formats.pdf.layer import TextLayer, read_text_layer
from docgraph.formats.pdf.wrappers import refuse_wrappers
from docgraph.formats.segments import Arrange

# PDFium is not thread-safe, even across documents.
PDFIUM = threading.RLock()
_TAIL_BYTES = 1 << 20


class PdfFile:
    """An open PDF. Its pages count from 0, and are loaded one at a time."""

    def __init__(self, path: Path, limits: Limits, password: str | None = None) -> None:
        self._limits = limits
        self._file = path.open("rb")
        self._password, self.needs_password = password, False
        self._spoilt: pdfium.PdfDocument | None = None
        try:
            self._check_ending()
            with PDFIUM:
                self._pdf = self._open(password)
        except BaseException:
            self._file.close()
            raise
        try:
            with PDFIUM:
                self._count = len(self._pdf)
                # Also true of a file that opens with no password.
                self.encrypted = pdfium_c.FPDF_GetSecurityHandlerRevision(self._pdf) != -1
                limits.check_pages(self._count)
                refuse_wrappers(self._pdf)
                self._pdf.init_forms()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with PDFIUM:
            self._pdf.close()
            if self._spoilt is not None:
                self._spoilt.close()
        self._file.close()

    def size(self, index: int) -> tuple[float, float]:
        """The page's size in points, as a viewer shows it."""
        with _reading_page(index):
            return self._pdf.get_page_size(index)

    def text_layer(
        self, index: int, scale: float, arrange: Arrange, trust_hidden: bool
    ) -> TextLayer:
        """What it leaves for OCR is drawn at `scale` pixels a point."""
        with self._page(index) as page:
            drawings = self._checked(page)
            return read_text_layer(
                drawings, lambda: self._flattened(index), scale, arrange, trust_hidden
            )

    def render(self, index: int, scale: float) -> Image.Image:
        """The page at `scale` pixels a point."""
        with self._page(index) as page:
            self._checked(page)
            return Frame(page).draw(scale)

    def save_pages(self, indices: range, path: Path) -> None:
        """Write these pages as a new PDF, which is not encrypted."""
        if self._pdf.formenv:
            for index in indices:
                with self._page(index):
                    pass  # Loading it draws its fields' values, which the copy has no form for.
        with _reading_page(indices[0]), closing(pdfium.PdfDocument.new()) as part:
            part.import_pages(self._pdf, list(indices))
            part.save(path)

    def _checked(self, page: pdfium.PdfPage) -> Drawings:
        drawings = Drawings(page)
        for size in drawings.picture_sizes(np.flatnonzero(drawings.kinds == IMAGE)).tolist():
            self._limits.check_pixels(*size)
        return drawings

    @contextmanager
    def _flattened(self, index: int) -> Iterator[pdfium.PdfPage | None]:
        """Flattening spoils a page, so it is done to a second opening of the file."""
        if self._spoilt is None:
            self._spoilt = self._open(self._password)
            self._spoilt.init_forms()
        with closing(self._spoilt[index]) as page:
            flattened = flatten(page)
        with closing(self._spoilt[index]) as page:
            yield page if flattened else None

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
        with _reading_page(index), closing(self._pdf[index]) as page:
            yield page


@contextmanager
def _reading_page(index: int) -> Iterator[None]:
    try:
        with PDFIUM:
            yield
    except pdfium.PdfiumError as error:
        raise DocumentError(
            f"Page {index + 1} of the PDF is damaged or cut off; get a new copy."
        ) from error
