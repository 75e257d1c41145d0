"""Keeping the other documents of a packet out of a part's PDF."""

import io
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.formats.pdf.file import PDFIUM

_STREAM = b"endstream"
_COMPARED_PIXELS = 800


def drop_unused_resources(path: Path) -> bool:
    """Many programs give all pages one list of pictures and forms, and a copied page brings it all.

    PDFium leaves only what a page uses when it adds to that page. Returns False if that would
    change how a page looks, and the file then stays as it is.
    """
    whole, trimmed = path.read_bytes(), io.BytesIO()
    with PDFIUM, closing(pdfium.PdfDocument(whole)) as pdf:
        for page in _pages(pdf):
            pdfium_c.FPDFPage_InsertObject(page, pdfium_c.FPDFPageObj_CreateNewRect(0, 0, 0, 0))
            page.gen_content()
        pdf.save(trimmed)
        # Each page has gained a stream.
        dropped = trimmed.getvalue().count(_STREAM) < whole.count(_STREAM) + len(pdf)
        # PDFium also drops what an old kind of form borrows from its page's list.
        if dropped and not _look_alike(whole, trimmed.getvalue()):
            return False
    if dropped:
        path.write_bytes(trimmed.getvalue())
    return True


def _look_alike(one: bytes, other: bytes) -> bool:
    with closing(pdfium.PdfDocument(one)) as first, closing(pdfium.PdfDocument(other)) as second:
        pairs = zip(_pages(first), _pages(second), strict=True)
        return all(_pixels(page) == _pixels(twin) for page, twin in pairs)


def _pages(pdf: pdfium.PdfDocument) -> Iterator[pdfium.PdfPage]:
    for page in pdf:
        with closing(page):
            yield page


def _pixels(page: pdfium.PdfPage) -> bytes:
    with closing(page.render(_COMPARED_PIXELS / max(page.get_size()))) as bitmap:
        return bytes(bitmap.buffer)
