"""One page's drawing, which OCR, the layout detector and every look share."""

from PIL import Image

from docgraph.document import Page
from docgraph.formats.page_file import PageFile
from docgraph.formats.pdf.file import PdfFile
from docgraph.formats.transforms import scaled, turned

_POINTS_AN_INCH = 72
_MOST_OCR_PIXELS = 16e6


class Canvas:
    def __init__(self, file: PageFile, index: int, dpi: int) -> None:
        self.file, self.index = file, index
        self.size = width, height = file.size(index)
        wanted = dpi / _POINTS_AN_INCH if isinstance(file, PdfFile) else 1.0
        # The scale at which OCR reads.
        self.scale = min(wanted, (_MOST_OCR_PIXELS / (width * height)) ** 0.5)
        self._drawn: dict[float, Image.Image] = {}

    def scan(self) -> Image.Image:
        """The page as it is stored, for OCR."""
        return self._at(self.scale)

    def keep_scan(self, image: Image.Image) -> None:
        self._drawn[self.scale] = image

    def upright(self, page: Page, longest_side: int) -> Image.Image:
        """The page in RGB, turned as its boxes are. An image is never enlarged."""
        scale = longest_side / max(page.width, page.height)
        if not isinstance(self.file, PdfFile):
            scale = min(scale, 1.0)
        # Even if OCR's reading came from the cache, so that a page always gives the same pixels.
        if page.origin == "ocr" and scale <= self.scale:
            image = self.scan().resize(scaled(self.size, scale), reducing_gap=3)
        else:
            image = self._at(scale)
        return turned(image, page.turn, scaled((page.width, page.height), scale)).convert("RGB")

    def _at(self, scale: float) -> Image.Image:
        if scale not in self._drawn:
            self._drawn[scale] = self.file.render(self.index, scale)
        return self._drawn[scale]
