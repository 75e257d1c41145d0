"""PDFs and image files behind one face: a run of pages, each with a size and a picture."""

from pathlib import Path

from docgraph.formats.image_file import ImageFile
from docgraph.formats.kinds import kind_of
from docgraph.formats.limits import Limits
from docgraph.formats.pdf.file import PdfFile

PageFile = PdfFile | ImageFile


def open_pages(path: Path, limits: Limits, password: str | None = None) -> PageFile:
    if kind_of(path) == "pdf":
        return PdfFile(path, limits, password)
    return ImageFile(path, limits)
