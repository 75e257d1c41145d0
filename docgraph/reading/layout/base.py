"""What a layout detector is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from docgraph.components import Component, describe
from docgraph.document import Region


@dataclass(frozen=True)
class PageView:
    """What a detector may look at."""

    # Renders the upright page in RGB.
    image: Callable[[], Image.Image]
    # Regions that reading the text has found already: an OCR engine's blocks, a PDF's pictures.
    known: list[Region]


class LayoutDetector(Component, ABC):
    """Implement it as a frozen dataclass whose fields are its settings."""

    @abstractmethod
    def detect(self, page: PageView) -> list[Region]:
        """The page's regions in any order. The reader fills in their text."""

    def fetch(self) -> None:
        """Download whatever it will need, and fail now if that cannot be had."""
        self.fingerprint()

    def fingerprint(self) -> object:
        """JSON data that changes whenever the regions would, for cache keys."""
        return describe(self)

    def bundle(self, folder: Path) -> "LayoutDetector":
        """Copy the detector's files into a folder; return it with paths relative to that."""
        return self

    def located(self, folder: Path) -> "LayoutDetector":
        """Undo `bundle`: return the detector that reads its files from the folder."""
        return self
