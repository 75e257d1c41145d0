"""PDFs and image files behind one face: a run of pages, each with a size and a picture."""

from pathlib import Path

from docgraph.reading.files import kind_of
from docgraph.reading.options import ReadOptions
from docgraph.reading.pdf.file import PdfFile
from docgraph.reading.pictures import PictureFile

PageFile = PdfFile | PictureFile


def open_pages(path: Path, options: ReadOptions) -> PageFile:
    if kind_of(path) == "pdf":
        return PdfFile(path, options.limits, options.password)
    return PictureFile(path, options.limits)
