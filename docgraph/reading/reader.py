"""A file to a Document: the settings that shape it, and the way each page is read."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace

from PIL import Image

from docgraph.components import describe
from docgraph.document import Document, Page, Region
from docgraph.errors import ConfigError
from docgraph.reading.faults import file_errors
from docgraph.reading.files import Source, kind_of
from docgraph.reading.layout.base import LayoutDetector, PageView
from docgraph.reading.layout.regions import fill_regions
from docgraph.reading.lines import arrange
from docgraph.reading.ocr.base import OcrEngine
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.options import DEFAULT_OPTIONS, Limits, ReadOptions
from docgraph.reading.pages import PageFile, open_pages, upright_image
from docgraph.reading.pdf.file import PdfFile
from docgraph.reading.picture_text import with_cutouts, with_scan
from docgraph.reading.plain_text import read_plain_text
from docgraph.reading.store import Packed, Slot, pack
from docgraph.reading.words import read_words

__all__ = ["Limits", "ReadOptions", "Reader"]

_POINTS_AN_INCH = 72
_MOST_OCR_PIXELS = 16e6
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

    def read(self, source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
        """Read one file in this process, with no time limit. ReadingPool reads many, safely."""
        slot = Slot(source, self.fingerprint(), options)
        return (slot.fetch() or slot.fill(lambda: self.stream(source, options))).document()

    def fingerprint(self) -> object:
        """JSON data that changes whenever a reading would."""
        layout = self.layout.fingerprint() if self.layout else None
        return describe(self) | {"layout": layout, "revision": self.ocr.revision}

    def stream(self, source: Source, options: ReadOptions) -> Iterator[Packed]:
        """Read without the cache, a page at a time."""
        with file_errors(source.path, source.words):
            if kind_of(source.path) == "text":
                for page in read_plain_text(source.path, options.limits):
                    yield Packed(pack(page), encrypted=False)
                return
            with closing(open_pages(source.path, options)) as file:
                encrypted = isinstance(file, PdfFile) and file.encrypted
                for page in self._pages(file, source):
                    yield Packed(pack(page), encrypted)

    def _pages(self, file: PageFile, source: Source) -> Iterator[Page]:
        indices = range(len(file))
        if source.words:
            supplied = read_words(source.words, file)
            found = ((page, list[Region]()) for page in supplied)
        else:
            found = (self._page(file, index) for index in indices)
        for index, (page, known) in enumerate(found):
            yield self._with_regions(file, index, page, known)

    def _page(self, file: PageFile, index: int) -> tuple[Page, list[Region]]:
        width, height = file.size(index)
        wanted = self.dpi / _POINTS_AN_INCH if isinstance(file, PdfFile) else 1.0
        scale = min(wanted, (_MOST_OCR_PIXELS / (width * height)) ** 0.5)
        if not (self.text_layer and isinstance(file, PdfFile)):
            return self._recognised(file.render(index, scale), (width, height), scale)
        layer = file.text_layer(index, scale, self.trust_scanner_text)
        if layer.scan is None:
            page = with_cutouts(layer, self.ocr, self.language)
            return page, [Region("", box, "figure") for box in layer.pictures]
        seen, blocks = self._recognised(layer.scan, (width, height), scale, bool(layer.segments))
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

    def _with_regions(self, file: PageFile, index: int, page: Page, known: list[Region]) -> Page:
        if self.layout is None:
            return page
        view = PageView(lambda: upright_image(file, index, page, _LAYOUT_SIDE), known)
        return replace(page, regions=fill_regions(self.layout.detect(view), page.lines))


def _is_blank(image: Image.Image) -> bool:
    return image.getcolors(1) is not None
