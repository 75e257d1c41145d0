"""Leaving out the text that no viewer shows: what changes no pixel when it is switched on."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import ImageChops

from docgraph.formats.pdf.characters import Characters
from docgraph.formats.pdf.drawings import Drawings
from docgraph.formats.pdf.frame import Frame, Rects, around, sides
from docgraph.formats.pdf.suspects import Suspects, clip_bounds, find_suspects

_SCALE, _MOST_PIXELS = 2.0, 8e6
# Of 255: a smaller change in a pixel is not seen.
_FAINTEST = 8
# In points.
_TINIEST = 1.0
_MOST_ROUNDS, _MOST_LAYERS = 4, 8
_UNSURE = "Some of its text may be hidden from view; print the PDF to a new one."


@dataclass
class Unseen:
    """What is left to do once the wholly hidden objects are switched off."""

    # Hidden characters of objects that are partly shown: see `Characters.names`.
    characters: set[tuple[int, float, float]] = field(default_factory=set)
    # The rows of those objects that something is painted over.
    patched: list[int] = field(default_factory=list)
    doubt: str | None = None


def unpainted(drawings: Drawings) -> np.ndarray:
    """The text that asks not to be painted, as a scanner's does."""
    modes, opacities = drawings.modes[drawings.texts], drawings.colours[drawings.texts, 3]
    clear = (modes == pdfium_c.FPDF_TEXTRENDERMODE_FILL) & (opacities == 0)
    return drawings.texts[clear | (modes == pdfium_c.FPDF_TEXTRENDERMODE_INVISIBLE)]


def hide_unseen(drawings: Drawings, notes: Rects) -> Unseen:
    """Switch off the text that cannot be seen. `notes` are the annotations' rectangles."""
    frame, texts = Frame(drawings.page), drawings.texts
    lost = (drawings.sizes[texts] < _TINIEST) & (sides(drawings.bounds[texts]).min(1) < _TINIEST)
    lost |= ~frame.holds(frame.place(drawings.bounds[texts]))
    drawings.discard(np.union1d(texts[lost], unpainted(drawings)))
    suspects = find_suspects(drawings, notes)
    # Text that only clips shows through what is painted next.
    tried = suspects.anyhow & (drawings.modes != pdfium_c.FPDF_TEXTRENDERMODE_CLIP)
    witnesses = _witnesses(drawings, tried)
    tried[witnesses] = True
    unseen = Unseen()
    # PDFium leaves out a repeat of nearby text, so taking one copy away may bring up another.
    for _ in range(_MOST_ROUNDS):
        if not (tried & drawings.on).any():
            break
        with drawings.alone(np.flatnonzero(tried)):
            text_page = drawings.page.get_textpage()
        with closing(text_page):
            trial = _Trial(drawings, frame, text_page, tried, suspects, unseen)
        gone = np.setdiff1d(trial.rows, trial.rows[trial.seen])
        if not len(gone):
            break
        tried[trial.rows] = False
        drawings.discard(gone)
        forms = drawings.holders[np.intersect1d(gone, witnesses)]
        tried[texts[np.isin(drawings.holders[texts], forms)]] = True
    return unseen


def _witnesses(drawings: Drawings, tried: np.ndarray) -> np.ndarray:
    """The largest other text in each form. PDFium does not say that a form's layer is off."""
    texts = drawings.live_texts()
    texts = texts[(drawings.holders[texts] >= 0) & ~tried[texts]]
    texts = texts[np.argsort(-sides(drawings.bounds[texts]).prod(axis=1), kind="stable")]
    return texts[np.unique(drawings.holders[texts], return_index=True)[1]]


class _Trial:
    """The characters of the objects that are tried: the row of each, and whether it is `seen`."""

    def __init__(
        self,
        drawings: Drawings,
        frame: Frame,
        text_page: pdfium.PdfTextPage,
        tried: np.ndarray,
        suspects: Suspects,
        unseen: Unseen,
    ) -> None:
        self._drawings, self._frame, self._suspects, self._unseen = (
            drawings,
            frame,
            suspects,
            unseen,
        )
        characters = Characters(text_page)
        owners = characters.ask(pdfium_c.FPDFText_GetTextObject, characters.indices)
        rows = drawings.rows_of(owners)
        chosen = np.flatnonzero(tried[rows] & (owners != 0))
        self.rows, indices = rows[chosen], characters.indices[chosen]
        self.seen = np.ones(len(chosen), bool)
        if not len(chosen):
            return
        self._inks = characters.inks(indices)
        self._letters = np.array([characters.text[index].isalnum() for index in indices.tolist()])
        self._look(np.flatnonzero(tried & drawings.on))
        self._drop_stray_signs()
        self._keep_overflows(np.diff(indices, prepend=-2) > 1)
        partly = ~self.seen & np.isin(self.rows, self.rows[self.seen])
        unseen.characters.update(characters.names(indices[partly]))
        unseen.patched += np.unique(self.rows[partly & suspects.covered[self.rows]]).tolist()

    def _drop_stray_signs(self) -> None:
        """The tail of a comma may show below a patch that hides the digits on both sides."""
        hidden, same = self._letters & ~self.seen, self.rows[2:] == self.rows[:-2]
        self.seen[1:-1] &= self._letters[1:-1] | ~(hidden[2:] & hidden[:-2] & same)

    def _keep_overflows(self, after_space: np.ndarray) -> None:
        """Text that its cell cuts off in mid-word is plainly longer, and is read to its end."""
        firsts = np.diff(self.rows, prepend=-1) != 0
        cut = ~(firsts | after_space) & (self.seen != np.roll(self.seen, 1))
        overflows = np.setdiff1d(self.rows[cut], np.flatnonzero(self._suspects.covered))
        self.seen |= np.isin(self.rows, overflows)

    def _look(self, tried: np.ndarray) -> None:
        drawings, frame = self._drawings, self._frame
        placed = frame.place(self._inks)
        reach = around(placed) + np.array([-2, -2, 2, 2])
        area = np.minimum(reach[2:] - reach[:2], frame.size).prod()
        scale = min(_SCALE, (_MOST_PIXELS / area) ** 0.5)
        part = frame.pixels(reach, scale)
        windows = _windows(placed * scale - part[:2] * 2, self._letters)
        glyphless = sides(self._inks).min(axis=1) < 0.004 * drawings.sizes[self.rows]
        with drawings.switched(tried, on=False):
            without = frame.draw(scale, part)
            for layer in self._layers(np.unique(self.rows[~glyphless]), scale, part):
                with drawings.switched(layer, on=True):
                    change = np.asarray(ImageChops.difference(frame.draw(scale, part), without))
                changed = change >= _FAINTEST
                for place in np.flatnonzero(np.isin(self.rows, layer) & ~glyphless).tolist():
                    left, top, right, bottom = windows[place]
                    self.seen[place] = changed[top:bottom, left:right].any()
        if glyphless.any():
            self._reckon(np.flatnonzero(glyphless), np.asarray(without), scale, part[:2])

    def _layers(
        self, rows: np.ndarray, scale: float, part: tuple[int, int, int, int]
    ) -> Iterator[np.ndarray]:
        """Groups of objects that do not overlap, so that none is credited with another's ink."""
        for _ in range(_MOST_LAYERS):
            if not len(rows):
                return
            places = self._frame.place(self._drawings.bounds[rows]) * scale - part[:2] * 2
            cores = places + 0.15 * sides(places).min(axis=1, keepdims=True) * (1, 1, -1, -1)
            taken = np.zeros((part[3] - part[1], part[2] - part[0]), bool)
            waits = np.zeros(len(rows), bool)
            for place, edges in enumerate(cores.round().clip(0, 1e6).astype(int).tolist()):
                core = taken[edges[1] : edges[3], edges[0] : edges[2]]
                waits[place] = core.any()
                core |= not waits[place]
            yield rows[~waits]
            rows = rows[waits]
        if len(rows):
            self._unseen.doubt = _UNSURE

    def _reckon(
        self, places: np.ndarray, without: np.ndarray, scale: float, corner: tuple[int, int]
    ) -> None:
        """Judge characters that cannot be drawn, for want of a font, by what is around them."""
        drawings = self._drawings
        for row in np.unique(self.rows[places]).tolist():
            own = places[self.rows[places] == row]
            middles = (self._inks[own, :2] + self._inks[own, 2:]) / 2
            middles[:, 1] = drawings.bounds[row, 1::2].mean()
            clip, _ = clip_bounds(drawings, row)
            seen = ((clip[:2] <= middles) & (middles <= clip[2:])).all(axis=1)
            spots = (self._frame.place(np.tile(middles, 2))[:, :2] * scale - corner).astype(int)
            x, y = np.clip(spots, 0, (without.shape[1] - 1, without.shape[0] - 1)).T
            seen &= np.abs(without[y, x] - drawings.colours[row, :3]).max(axis=1) >= _FAINTEST
            if self._suspects.covered[row]:
                for patch in drawings.patches(after=row):
                    seen &= ~((patch[:2] < middles) & (middles < patch[2:])).all(axis=1)
            self.seen[own] = seen
            if self._suspects.optional[row] and seen.any():
                self._unseen.doubt = _UNSURE


def _windows(rects: Rects, letters: np.ndarray) -> list[list[int]]:
    """The pixels to watch for each glyph. A patch often leaves the tip of a letter showing."""
    inset = np.where(letters[:, None], (0, 0.25), 0) * sides(rects)
    least, most = np.ceil(rects[:, :2] + inset), np.floor(rects[:, 2:] - inset)
    # PDFium moves a glyph by up to a pixel.
    thin = 2 * (most - least < 2)
    return np.concatenate([least - thin, most + thin], axis=1).clip(0).astype(int).tolist()
