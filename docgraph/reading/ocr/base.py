"""What an OCR engine is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from PIL import Image

from docgraph.components import Component
from docgraph.document import Region, Segment
from docgraph.errors import DocumentError

WHOLLY_OTHER_SCRIPT = (
    "It is handwritten, or in letters that OCR cannot read with this data.reader.language."
)


@dataclass(frozen=True)
class Recognition:
    """What an engine read. Boxes are fractions of the upright page."""

    segments: list[Segment]
    # The upright page's size, in the pixels of the image that was given.
    size: tuple[float, float]
    # Degrees anticlockwise that make the image upright.
    turn: float = 0.0
    # What slant is left: see `lines.arrange`.
    slope: float = 0.0
    # The layout, without text, from an engine that finds it anyway.
    blocks: list[Region] | None = None
    # See `Page.doubt`.
    doubt: str | None = None
    # Whether most of the page is in letters that the engine, so set, cannot read.
    other_script: bool = False

    def check_script(self, language: str) -> None:
        """Refuse a page that has no other text, rather than give it without its letters."""
        if self.other_script:
            raise DocumentError(
                f"A page is in letters that OCR cannot read with the language {language}. "
                "Set data.reader.language to the document's and data.reader.ocr to Tesseract, "
                "or give your own OCR with --words."
            )


class OcrEngine(Component, ABC):
    """Implement it as a frozen dataclass whose fields are its settings."""

    # Raised when the same settings come to give other text, which retires cached readings.
    revision: ClassVar[int] = 1

    @abstractmethod
    def recognise(self, image: Image.Image, language: str) -> Recognition:
        """Read a grey or RGB page that may be sideways, upside down or skewed.

        Raise ConfigError for a missing tool or language, and DocumentError for a bad page.
        """
