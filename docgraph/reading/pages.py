"""PDFs and image files behind one face: a run of pages, each with a size and a picture."""

from pathlib import Path

from PIL import Image

from docgraph.document import Page
from docgraph.reading.files import kind_of
from docgraph.reading.options import ReadOptions
from docgraph.reading.pdf.file import PdfFile
from docgraph.reading.pictures import PictureFile, scaled, turned

PageFile = PdfFile | PictureFile


def open_pages(path: Path, options: ReadOptions) -> PageFile:
    if kind_of(path) == "pdf":
        return PdfFile(path, options.limits, options.password)
    return PictureFile(path, options.limits)


def upright_image(file: PageFile, index: int, page: Page, longest_side: int) -> Image.Image:
    """The page in RGB, turned as its boxes are. An image is never enlarged."""
    scale = longest_side / max(page.width, page.height)
    if isinstance(file, PictureFile):
        scale = min(scale, 1.0)
    size = scaled((page.width, page.height), scale)
    image = turned(file.render(index, scale), page.turn, size)
    return image if image.mode == "RGB" else image.convert("RGB")
