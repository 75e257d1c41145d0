"""Writing new PDFs, of another's pages or of pictures."""

import io
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from docgraph.formats.pdf.file import PDFIUM

# A reader draws a PDF's page at this resolution, and so gets the picture's own pixels back.
DPI = 300
_JPEG_QUALITY = 92


def save_pictures(pictures: Iterable[Image.Image], path: Path) -> None:
    """A page for each. Only one is held uncompressed at a time."""
    with PDFIUM, closing(pdfium.PdfDocument.new()) as pdf:
        for picture in pictures:
            page, greys = io.BytesIO(), picture.getcolors(2) if picture.mode == "L" else None
            if greys and {grey for _, grey in greys} <= {0, 255}:
                picture.convert("1").save(page, "PDF", resolution=DPI)  # Lossless, as a fax.
            else:
                picture.save(page, "PDF", resolution=DPI, quality=_JPEG_QUALITY)
            with closing(pdfium.PdfDocument(page.getvalue())) as alone:
                pdf.import_pages(alone)
        pdf.save(path)
