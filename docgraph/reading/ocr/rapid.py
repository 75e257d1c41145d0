"""RapidOCR, the default engine. Its models come in its wheel, so it needs no download."""

from dataclasses import dataclass

from PIL import Image

from docgraph.errors import ConfigError
from docgraph.reading.ocr.base import OcrEngine, Recognition

# What RapidOCR lists for its PP-OCRv6 models, as ISO 639-1 codes. One model reads them all.
# It lists Vietnamese too, but the model's alphabet lacks most of its vowels.
_LANGUAGES = frozenset({
    "af", "az", "bs", "ca", "cs", "cy", "da", "de", "en", "es", "et", "eu", "fi", "fr", "ga",
    "gl", "hr", "hu", "id", "is", "it", "ja", "ku", "la", "lb", "lt", "lv", "mi", "ms", "mt",
    "nl", "no", "oc", "pl", "pt", "qu", "rm", "ro", "sk", "sl", "sq", "sv", "sw", "tl", "tr",
    "uz", "zh", "zh-tw",
})  # fmt: skip
_UNACCENTED = frozenset({"en", "id", "ja", "ms", "sw", "zh", "zh-tw"})


@dataclass(frozen=True)
class RapidOcr(OcrEngine):
    """Reads Chinese, Japanese and languages in Latin letters, on one thread.

    Args:
        megapixels: The largest size of the first look for lines. Small print gets a closer one.
        least_confidence: A line that is read with less confidence is taken for no text.
        straighten: Whether to turn sideways, upside-down and skewed pages upright.
    """

    revision = 6

    megapixels: float = 1.2
    least_confidence: float = 0.5
    straighten: bool = True

    def __post_init__(self) -> None:
        if self.megapixels <= 0 or not 0 <= self.least_confidence <= 1:
            raise ConfigError("RapidOcr needs megapixels above 0 and least_confidence from 0 to 1.")

    def recognise(self, image: Image.Image, language: str) -> Recognition:
        languages = set(language.lower().split("+"))
        if unknown := languages - _LANGUAGES:
            raise ConfigError(
                f"RapidOCR cannot read the language {' or '.join(sorted(unknown))}. Give one of "
                f"{', '.join(sorted(_LANGUAGES))}, or set the reader's ocr to Tesseract."
            )
        # Imported here: files with a text layer need neither OpenCV nor ONNX Runtime.
        from docgraph.reading.ocr.rapid_page import read_page

        accents = not languages <= _UNACCENTED
        return read_page(image, self.megapixels, accents, self.least_confidence, self.straighten)
