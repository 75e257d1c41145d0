"""The characters that PDFium finds on a page, as arrays."""

import unicodedata

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.formats.pdf.bulk import address, ask, fetch
from docgraph.formats.pdf.frame import Rects
from docgraph.formats.segments import is_unspaced

# PDFium puts one of these in place of a hyphen that ends a line, and leaves out the line break.
HYPHEN_MARKS = "\x02\ufffe"
# Accents that stand alone, and the marks that they are on a letter.
_MARKS = [unicodedata.normalize("NFKD", accent)[-1] for accent in "´¨¯¸˘˙˚˛˜˝"]
ACCENTS = dict(zip("´¨¯¸˘˙˚˛˜˝`ˆ^ˇ~", [*_MARKS, *"\u0300\u0302\u0302\u030c\u0303"], strict=True))
SPACE, LETTER, DIGIT, UNSPACED, LEFTWARD, ACCENT, MARK, SIGN = range(8)

_SAMPLE = 24


class _Kinds(dict[int, int]):
    def __missing__(self, code: int) -> int:
        sign = chr(code)
        tests = {
            SPACE: sign.isspace(),
            ACCENT: sign in ACCENTS,
            MARK: unicodedata.category(sign) == "Mn",
            UNSPACED: is_unspaced(sign),
            LEFTWARD: unicodedata.bidirectional(sign) in ("R", "AL"),
            DIGIT: sign.isdecimal(),
            LETTER: sign.isalpha(),
        }
        return self.setdefault(code, next((kind for kind, met in tests.items() if met), SIGN))


_KINDS = _Kinds()


class Characters:
    """`text` has a character for each of PDFium's indices. The arrays leave out white space."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle = address(text_page.raw)
        count = text_page.count_chars()
        self.text = text_page.get_text_range()
        if len(self.text) != count:
            # The quick call leaves out control characters and joins surrogate pairs.
            codes = self.ask(pdfium_c.FPDFText_GetUnicode, np.arange(count)).tolist()
            self.text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
        kinds = np.frombuffer(self.text.translate(_KINDS).encode(), np.uint8)
        self.indices = np.flatnonzero(kinds != SPACE)
        self.kinds = kinds[self.indices]
        self.unspaced = self.kinds == UNSPACED

    def ask(self, function: object, indices: np.ndarray) -> np.ndarray:
        return np.array(ask(function, self._handle, indices.tolist()), np.int64)

    def rects(self) -> Rects:
        # The loose box is the font's, so it is right even when the font is not installed.
        loose = pdfium_c.FPDFText_GetLooseCharBox
        return fetch(loose, np.float32, 4, self._handle, self.indices.tolist())[:, [0, 3, 2, 1]]

    def inks(self, indices: np.ndarray) -> Rects:
        """The glyphs' own rectangles, which are flat where this machine lacks the font."""
        tight = pdfium_c.FPDFText_GetCharBox
        return fetch(tight, np.float64, 4, self._handle, indices.tolist())[:, [0, 2, 1, 3]]

    def origins(self, indices: np.ndarray) -> np.ndarray:
        return fetch(pdfium_c.FPDFText_GetCharOrigin, np.float64, 2, self._handle, indices.tolist())

    def names(self, indices: np.ndarray) -> list[tuple[int, float, float]]:
        """What tells a character in any reading of the page: its object and its origin."""
        owners = self.ask(pdfium_c.FPDFText_GetTextObject, indices).tolist()
        return list(zip(owners, *self.origins(indices).T.tolist(), strict=True))

    def unmapped_share(self) -> float:
        """How much of the text is glyphs with no meaning, for which PDFium gives their number."""
        sample = self.indices[:: max(len(self.indices) // _SAMPLE, 1)]
        return float(self.unmapped(sample).mean()) if len(sample) else 0.0

    def unmapped(self, indices: np.ndarray) -> np.ndarray:
        return self.ask(pdfium_c.FPDFText_HasUnicodeMapError, indices) == 1
