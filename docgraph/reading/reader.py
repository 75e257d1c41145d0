"""The settings that shape a Document."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from docgraph.components import describe
from docgraph.document import Document
from docgraph.errors import ConfigError
from docgraph.formats.limits import Limits
from docgraph.reading.files import Source
from docgraph.reading.layout.base import LayoutDetector
from docgraph.reading.looks import Look
from docgraph.reading.ocr.base import OcrEngine
from docgraph.reading.ocr.rapid import RapidOcr
from docgraph.reading.options import DEFAULT_OPTIONS, ReadOptions
from docgraph.reading.workers.task import FileTask, Request

__all__ = ["Limits", "ReadOptions", "Reader"]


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
        # Imported here, since a process that leaves reading to workers has no use for PDFium.
        from docgraph.reading.workers.desk import Desk

        task = FileTask(source, Request(self, self.fingerprint(), options, looks))
        with closing(Desk()) as desk:
            while order := task.claim(workers=1):
                task.run(order, desk.fulfil(order))
        return task.result()

    def fingerprint(self) -> object:
        """JSON data that changes whenever a reading would."""
        layout = self.layout.fingerprint() if self.layout else None
        return describe(self) | {"layout": layout, "revision": self.ocr.revision}
