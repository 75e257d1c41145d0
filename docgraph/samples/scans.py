"""Turn a generated PDF into what an office scanner would make of it."""

import io
import random

import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

DPI = 150


def scan(pdf: bytes, rng: random.Random, as_image: bool) -> tuple[str, bytes]:
    """A suffix and the file: a JPEG if asked for and one page is all, else a PDF of pictures."""
    with pypdfium2.PdfDocument(pdf) as document:
        sizes = [page.get_size() for page in document]
        pictures = [
            _worn(page.render(scale=DPI / 72, grayscale=True).to_pil(), rng) for page in document
        ]
    if as_image and len(pictures) == 1:
        return ".jpg", pictures[0]
    buffer = io.BytesIO()
    canvas = Canvas(buffer, invariant=True)
    for size, picture in zip(sizes, pictures, strict=True):
        canvas.setPageSize(size)
        canvas.drawImage(ImageReader(io.BytesIO(picture)), 0, 0, *size)
        canvas.showPage()
    canvas.save()
    return ".pdf", buffer.getvalue()


def spread(scans: int, count: int) -> set[int]:
    """Which of `count` documents are scans, at even steps so that each split gets its share."""
    return {int((number + 0.75) * count / scans) for number in range(scans)}


def _worn(page: Image.Image, rng: random.Random) -> bytes:
    page = page.convert("L").rotate(rng.uniform(-0.4, 0.4), Image.Resampling.BICUBIC, fillcolor=255)
    grain = Image.frombytes("L", page.size, rng.randbytes(page.width * page.height))
    buffer = io.BytesIO()
    worn = Image.blend(page.filter(ImageFilter.GaussianBlur(0.4)), grain, 0.05)
    worn.save(buffer, "JPEG", quality=70, dpi=(DPI, DPI))
    return buffer.getvalue()
