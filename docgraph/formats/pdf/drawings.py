"""Everything that a PDF page draws, in the order of painting, with its forms opened out."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from docgraph.formats.pdf.bulk import address, ask, fetch, plain
from docgraph.formats.pdf.frame import moved

TEXT, PATH = pdfium_c.FPDF_PAGEOBJ_TEXT, pdfium_c.FPDF_PAGEOBJ_PATH
IMAGE, FORM = pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_FORM
# As a PDF matrix.
_UNMOVED = np.array([1.0, 0, 0, 1, 0, 0])


class Drawings:
    """A page's objects as rows of arrays. What is switched off is neither drawn nor read.

    `texts` are the rows that hold text. `angles`, `sizes`, `modes` and `colours` are set for those.
    """

    def __init__(self, page: pdfium.PdfPage, last_only: bool = False) -> None:
        self.page = page
        places = range(pdfium_c.FPDFPage_CountObjects(page))
        outermost = ask(pdfium_c.FPDFPage_GetObject, address(page.raw), places)
        if last_only:
            ask(pdfium_c.FPDFPageObj_SetIsActive, outermost[:-1], 0)
            outermost = outermost[-1:]
        self._handles: list[int] = []
        kinds: list[int] = []
        holders: list[int] = []
        # For each form's row, what maps its contents onto the page.
        self.spaces = {-1: _UNMOVED}
        self._open(outermost, -1, kinds, holders)
        self.handles = np.array(self._handles, np.int64)
        self.kinds, self.holders = np.array(kinds, int), np.array(holders, int)
        self.on = np.ones(len(kinds), bool)
        self.texts = np.flatnonzero(self.kinds == TEXT)
        self.bounds = fetch(pdfium_c.FPDFPageObj_GetBounds, np.float32, 4, self._handles)
        self.modes = np.zeros(len(kinds), int)
        self.modes[self.texts] = self.ask(pdfium_c.FPDFTextObj_GetTextRenderMode, self.texts)
        self.colours = np.zeros((len(kinds), 4), int)
        self.colours[self.texts] = self.fills(self.texts)
        self._reveal_lone_characters()
        self._measure()

    def ask(self, function: object, rows: np.ndarray, *more: float | Sequence[int]) -> np.ndarray:
        return np.array(ask(function, self.handles[rows].tolist(), *more), np.int64)

    def fetch(self, function: object, kind: type, width: int, rows: np.ndarray) -> np.ndarray:
        return fetch(function, kind, width, self.handles[rows].tolist())

    def fills(self, rows: np.ndarray) -> np.ndarray:
        """Red, green, blue and opacity, from 0 to 255."""
        return self.fetch(pdfium_c.FPDFPageObj_GetFillColor, np.int32, 4, rows)

    def picture_sizes(self, rows: np.ndarray) -> np.ndarray:
        return self.fetch(pdfium_c.FPDFImageObj_GetImagePixelSize, np.uint32, 2, rows).astype(int)

    def rows_of(self, handles: np.ndarray) -> np.ndarray:
        order = np.argsort(self.handles)
        return order[np.searchsorted(self.handles, handles, sorter=order)]

    def with_contents(self, chosen: np.ndarray) -> np.ndarray:
        """A mask of rows, widened to all that is inside the forms among them."""
        chosen = chosen.copy()
        for form in list(self.spaces)[1:]:
            chosen[form] |= self.holders[form] >= 0 and chosen[self.holders[form]]
        return chosen | ((self.holders >= 0) & chosen[self.holders])

    def patches(self, after: int) -> np.ndarray:
        """The bounds of the opaque rectangles that are painted after a row."""
        rows = np.flatnonzero(self.kinds == PATH)
        rows = rows[rows > after]
        filled = self.fetch(pdfium_c.FPDFPath_GetDrawMode, np.int32, 2, rows)[:, 0] != 0
        simple = self.ask(pdfium_c.FPDFPath_CountSegments, rows) <= 5
        opaque = self.ask(pdfium_c.FPDFPageObj_HasTransparency, rows) == 0
        return self.bounds[rows[filled & simple & opaque]]

    def live_texts(self) -> np.ndarray:
        return self.texts[self.on[self.texts]]

    def switch(self, rows: np.ndarray, on: bool) -> None:
        self.on[rows] = on
        self.ask(pdfium_c.FPDFPageObj_SetIsActive, rows, int(on))

    def discard(self, rows: np.ndarray) -> None:
        """Switch text off for good. It is moved too, or PDFium would skip a later copy of it."""
        self.switch(rows, on=False)
        ask(pdfium_c.FPDFPageObj_Transform, self.handles[rows].tolist(), 1, 0, 0, 1, 1e6, 1e6)

    def alone(self, rows: np.ndarray) -> AbstractContextManager[None]:
        """Switch off all other text for a while."""
        return self.switched(np.setdiff1d(self.live_texts(), rows), on=False)

    @contextmanager
    def switched(self, rows: np.ndarray, on: bool) -> Iterator[None]:
        self.switch(rows, on)
        try:
            yield
        finally:
            self.switch(rows, not on)

    def move(self, rows: np.ndarray, matrix: np.ndarray) -> None:
        """Move these in the page's space, by moving the outermost forms that hold them."""
        while (self.holders[rows] >= 0).any():
            rows = np.where(self.holders[rows] >= 0, self.holders[rows], rows)
        ask(
            pdfium_c.FPDFPageObj_Transform, np.unique(self.handles[rows]).tolist(), *matrix.tolist()
        )

    def _open(self, handles: list[int], holder: int, kinds: list[int], holders: list[int]) -> None:
        found = ask(pdfium_c.FPDFPageObj_GetType, handles)
        forms = [place for place, kind in enumerate(found) if kind == FORM] if FORM in found else []
        start = 0
        for place in [*forms, len(found)]:
            self._handles += handles[start : place + 1]
            kinds += found[start : place + 1]
            holders += [holder] * (len(kinds) - len(holders))
            start = place + 1
            if place < len(found):
                form, row, outer = handles[place], len(kinds) - 1, self.spaces[holder]
                own = fetch(pdfium_c.FPDFPageObj_GetMatrix, np.float32, 6, [form]).reshape(3, 2)
                self.spaces[row] = (own @ outer[:4].reshape(2, 2)).ravel()
                self.spaces[row][4:] += outer[4:]
                inside = range(plain(pdfium_c.FPDFFormObj_CountObjects)(form))
                self._open(ask(pdfium_c.FPDFFormObj_GetObject, form, inside), row, kinds, holders)

    def _reveal_lone_characters(self) -> None:
        """Keep PDFium from dropping a character that is drawn alone in a font this machine lacks.

        With no glyph it has no width, and PDFium skips such text. An outline gives it one.
        """
        narrow = self.texts[self.bounds[self.texts, 2] - self.bounds[self.texts, 0] < 0.1]
        if not len(narrow):
            return
        fonts = self.ask(pdfium_c.FPDFTextObj_GetFont, narrow).tolist()
        embedded = np.array(ask(pdfium_c.FPDFFont_GetIsEmbedded, fonts), bool)
        lone = narrow[~embedded]
        self.ask(pdfium_c.FPDFTextObj_SetTextRenderMode, lone, pdfium_c.FPDF_TEXTRENDERMODE_STROKE)
        self.ask(pdfium_c.FPDFPageObj_SetStrokeWidth, lone, 0.2)
        # Measures it again.
        ask(pdfium_c.FPDFPageObj_Transform, self.handles[lone].tolist(), *_UNMOVED.tolist())

    def _measure(self) -> None:
        """Bring bounds into the page's space, and find which way text runs and how large it is."""
        axes = np.zeros((len(self.kinds), 2, 2))
        matrices = self.fetch(pdfium_c.FPDFPageObj_GetMatrix, np.float32, 6, self.texts)
        sizes = self.fetch(pdfium_c.FPDFTextObj_GetFontSize, np.float32, 1, self.texts)
        axes[self.texts] = (matrices[:, :4] * sizes).reshape(-1, 2, 2)
        # Text in a font that this machine lacks has a baseline and no more.
        self.bounds = self.bounds.astype(float)
        flat = self.texts[self.bounds[self.texts, 3] - self.bounds[self.texts, 1] < 0.01]
        rise = 0.8 * axes[flat, 1, 1]
        self.bounds[flat, 1] += np.minimum(rise, 0)
        self.bounds[flat, 3] += np.maximum(rise, 0)
        if len(self.spaces) > 1:
            order = np.argsort(self.holders, kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(self.holders[order])) + 1):
                space = self.spaces[self.holders[rows[0]]]
                self.bounds[rows] = moved(self.bounds[rows], space)
                axes[rows] = axes[rows] @ space[:4].reshape(2, 2)
        # Degrees anticlockwise, and points.
        self.angles = np.degrees(np.arctan2(axes[:, 0, 1], axes[:, 0, 0]))
        self.sizes = np.hypot(axes[:, 1, 0], axes[:, 1, 1])
