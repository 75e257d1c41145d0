"""A file to a Document: the settings that shape it, and the way each page is read."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from PIL import Image

from docgraph.components import describe
from docgraph.document import Document, Page, Region
from docgraph.errors import ConfigError
from docgraph.formats.limits import Limits
from docgraph.formats.pdf.file import PdfFile
from docgraph.formats.words.supplied import SuppliedPage
from docgraph.reading.canvas import Canvas
from docgraph.reading.desk import Desk
from docgraph.reading.files import Source
from docgraph.reading.layout.base import LayoutDetector, PageView
from docgraph.reading.layout.regions import fill_regions
from docgraph.reading.lines import arrange
from docgraph.reading.looks import Look
from docgraph.reading.ocr.base import OcrEngine
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.picture_text import with_cutouts, with_scan
from docgraph.reading.task import FileTask, Request

__all__ = ["Limits", "ReadOptions", "Reader"]

_LAYOUT_SIDE = 1600


@dataclass(frozen=True)
class Reader:
    """Every setting that shapes a Document. A model keeps it, and reads as it was trained.

    Args:
        ocr: Reads the pages that have no sound text layer.
        layout: Finds each page's regions. Without one, only plain text has regions.
        language: The language for OCR, as an ISO 639-1 code. Join several with "+".
        text_layer: Whether to use a PDF's own text. Turn it off to read every page by OCR.
        dpi: The resolution at which a PDF's pages go to OCR.
        trust_scanner_text: Whether to take a scan's hidden text, and not read it again by OCR.
    """

    ocr: OcrEngine = field(default_factory=RapidOcr)
    layout: LayoutDetector | None = None
    language: str = "en"
    text_layer: bool = True
    dpi: int = 300
    trust_scanner_text: bool = False

    def __post_init__(self) -> None:
        if self.dpi < 1:
            raise ConfigError(f"dpi must be above 0, not {self.dpi}.")

    def read(
        self, source: Source, options: ReadOptions = DEFAULT_OPTIONS, looks: Sequence[Look] = ()
    ) -> Document:
        """Read one file in this process, with no time limit. ReadingPool reads many, safely."""
        task = FileTask(source, Request(self, self.fingerprint(), options, looks))
        with closing(Desk()) as desk:
            while order := task.claim(workers=1):
                task.run(order, desk.fulfil(order))
        return task.result()

    def fingerprint(self) -> object:
        """JSON data that changes whenever a reading would."""
        layout = self.layout.fingerprint() if self.layout else None
        return describe(self) | {"layout": layout, "revision": self.ocr.revision}

    def page(self, canvas: Canvas, supplied: SuppliedPage | None = None) -> Page:
        """Read one page, unless the user has supplied its words, and find its regions."""
        page, known = (_arranged(supplied), list[Region]()) if supplied else self._text(canvas)
        if self.layout is None:
            return page
        view = PageView(lambda: canvas.upright(page, _LAYOUT_SIDE), known)
        return replace(page, regions=fill_regions(self.layout.detect(view), page.lines))

    def _text(self, canvas: Canvas) -> tuple[Page, list[Region]]:
        file, size, scale = canvas.file, canvas.size, canvas.scale
        if not (self.text_layer and isinstance(file, PdfFile)):
            return self._recognised(canvas.scan(), size, scale)
        layer = file.text_layer(canvas.index, scale, arrange, self.trust_scanner_text)
        if layer.scan is None:
            page = with_cutouts(layer, self.ocr, self.language)
            return page, [Region("", box, "figure") for box in layer.pictures]
        if not layer.asides:  # They are left out of what OCR is given.
            canvas.keep_scan(layer.scan)
        seen, blocks = self._recognised(layer.scan, size, scale, bool(layer.segments))
        return with_scan(layer, seen), blocks

    def _recognised(
        self, image: Image.Image, size: tuple[float, float], scale: float, has_text: bool = False
    ) -> tuple[Page, list[Region]]:
        if _is_blank(image):
            return Page(*size, (), origin="ocr"), []
        found = self.ocr.recognise(image, self.language)
        if not has_text:
            found.check_script(self.language)
        lines = arrange(found.segments, found.slope)
        size = found.size[0] / scale, found.size[1] / scale
        page = Page(*size, lines, origin="ocr", turn=found.turn, doubt=found.doubt)
        return page, found.blocks or []


def _arranged(supplied: SuppliedPage) -> Page:
    lines = arrange(supplied.segments, supplied.slope)
    return Page(*supplied.size, lines, origin="words", turn=supplied.turn)


def _is_blank(image: Image.Image) -> bool:
    return image.getcolors(1) is not None
