"""The way one page is read: from its text layer, by OCR, or from the user's words."""

from dataclasses import replace

from PIL import Image

from docgraph.document import Page, Region
from docgraph.formats.pdf.file import PdfFile
from docgraph.formats.words.supplied import SuppliedPage
from docgraph.reading.canvas import Canvas
from docgraph.reading.layout.base import PageView
from docgraph.reading.layout.regions import fill_regions
from docgraph.reading.lines import arrange
from docgraph.reading.ocr.base import WHOLLY_OTHER_SCRIPT
from docgraph.reading.picture_text import with_cutouts, with_scan
from docgraph.reading.reader import Reader

_LAYOUT_SIDE = 1600


def read_page(reader: Reader, canvas: Canvas, supplied: SuppliedPage | None = None) -> Page:
    """Read one page, unless the user has supplied its words, and find its regions."""
    page, known = (_arranged(supplied), list[Region]()) if supplied else _text(reader, canvas)
    if reader.layout is None:
        return page
    view = PageView(lambda: canvas.upright(page, _LAYOUT_SIDE), known)
    return replace(page, regions=fill_regions(reader.layout.detect(view), page.lines))


def _text(reader: Reader, canvas: Canvas) -> tuple[Page, list[Region]]:
    file, size, scale = canvas.file, canvas.size, canvas.scale
    if not (reader.text_layer and isinstance(file, PdfFile)):
        return _recognised(reader, canvas.scan(), size, scale)
    layer = file.text_layer(canvas.index, scale, arrange, reader.trust_scanner_text)
    if layer.scan is None:
        page = with_cutouts(layer, reader.ocr, reader.language)
        return page, [Region("", box, "figure") for box in layer.pictures]
    if not layer.asides:  # They are left out of what OCR is given.
        canvas.keep_scan(layer.scan)
    seen, blocks = _recognised(reader, layer.scan, size, scale, bool(layer.segments))
    return with_scan(layer, seen), blocks


def _recognised(
    reader: Reader,
    image: Image.Image,
    size: tuple[float, float],
    scale: float,
    has_text: bool = False,
) -> tuple[Page, list[Region]]:
    if _is_blank(image):
        return Page(*size, (), origin="ocr"), []
    found = reader.ocr.recognise(image, reader.language)
    if reader.layout and found.other_script and not has_text:
        # A classifier may know it by its look, and handwriting is at times taken for a script.
        found = replace(found, doubt=WHOLLY_OTHER_SCRIPT)
    elif not has_text:
        found.check_script(reader.language)
    lines = arrange(found.segments, found.slope)
    size = found.size[0] / scale, found.size[1] / scale
    page = Page(*size, lines, origin="ocr", turn=found.turn, doubt=found.doubt)
    return page, found.blocks or []


def _arranged(supplied: SuppliedPage) -> Page:
    lines = arrange(supplied.segments, supplied.slope)
    return Page(*supplied.size, lines, origin="words", turn=supplied.turn)


def _is_blank(image: Image.Image) -> bool:
    return image.getcolors(1) is not None
