"""A PDF page's own text as a viewer shows it, and the pictures that are left for OCR."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from docgraph.document import Box, Segment
from docgraph.formats.pdf.annotations import find_annotations
from docgraph.formats.pdf.asides import find_asides, find_body, read_asides
from docgraph.formats.pdf.cutouts import Cutout, cut_out, is_scan
from docgraph.formats.pdf.drawings import IMAGE, Drawings
from docgraph.formats.pdf.frame import Frame, Rects, meetings
from docgraph.formats.pdf.segments import PageText, read_text
from docgraph.formats.pdf.visibility import Unseen, hide_unseen, unpainted
from docgraph.formats.segments import Arrange

_NO_RECTS = np.zeros((0, 4))


@dataclass(frozen=True)
class TextLayer:
    """Boxes are on the upright page. `segments` is empty where the layer is garbled."""

    size: tuple[float, float]
    turn: int
    segments: list[Segment]
    # Margin text and watermarks, in the order of reading.
    asides: list[Segment]
    pictures: list[Box]
    # The whole page as it is stored, where all of it is worth OCR. Else the parts that are.
    scan: Image.Image | None
    cutouts: list[Cutout]
    doubt: str | None


def read_text_layer(
    drawings: Drawings,
    flattened: Callable[[], AbstractContextManager[pdfium.PdfPage | None]],
    scale: float,
    arrange: Arrange,
    trust_hidden: bool,
) -> TextLayer:
    """`flattened` opens a copy of the page: see `annotations.flatten`. OCR reads at `scale`."""
    page, notes = drawings.page, find_annotations(drawings.page)
    searchable = unpainted(drawings)
    trusted = trust_hidden and len(searchable) > len(drawings.texts) / 2
    unseen = Unseen() if trusted else hide_unseen(drawings, notes.rects)
    shown = page.get_rotation()
    upright, apart = find_body(drawings)
    drawings.switch(apart, on=False)
    # PDFium orders text by the page's rotation.
    page.set_rotation(upright)
    try:
        frame = Frame(page)
        body = _read_shown(drawings, unseen, body=True)
        asides = read_asides(drawings, apart, arrange)
        written, written_asides, stamps = PageText([]), list[Segment](), notes.stamps
        if notes.written:
            with flattened() as copy:
                if copy is not None:
                    written, written_asides, stamps = _read_notes(copy, upright, stamps, arrange)
        segments = [] if body.garbled else body.segments + written.segments
        areas = _NO_RECTS if trusted else drawings.bounds[drawings.kinds == IMAGE]
        pictures = frame.boxes(frame.place(areas))
        whole = body.garbled or written.garbled
        whole |= not trusted and is_scan(drawings, pictures, segments, len(notes.rects) > 0)
        cutouts = []
        if not (whole or trusted):
            areas = np.concatenate([areas, stamps, _over_drawings(drawings, searchable)])
            cutouts = cut_out(drawings, areas, scale)
    finally:
        page.set_rotation(shown)
    return TextLayer(
        size=frame.size,
        turn=(shown - upright) % 360,
        segments=segments,
        asides=asides + written_asides,
        pictures=pictures,
        scan=Frame(page).draw(scale) if whole else None,
        cutouts=cutouts,
        doubt=unseen.doubt or body.doubt or written.doubt or notes.doubt,
    )


def _read_shown(drawings: Drawings, unseen: Unseen, body: bool) -> PageText:
    frame = Frame(drawings.page)
    if not unseen.patched:
        return read_text(frame, unseen.characters, body)
    # PDFium drops a character that is printed over its like, even if that one is hidden.
    partly = np.intersect1d(unseen.patched, drawings.live_texts())
    with drawings.switched(partly, on=False):
        rest = read_text(frame, unseen.characters, body)
    with drawings.alone(partly):
        more = read_text(frame, unseen.characters, body=False)
    return rest._replace(segments=rest.segments + more.segments)


def _read_notes(
    copy: pdfium.PdfPage, upright: int, stamps: Rects, arrange: Arrange
) -> tuple[PageText, list[Segment], Rects]:
    """The annotations' level text, their other text, and where they may show more."""
    copy.set_rotation(upright)
    drawings = Drawings(copy, last_only=True)
    unseen = hide_unseen(drawings, _NO_RECTS)
    texts = drawings.live_texts()
    typed = [one for one, _, _ in meetings(stamps, drawings.bounds[texts])]
    drawn = np.delete(stamps, np.concatenate(typed), axis=0) if typed else stamps
    apart = find_asides(drawings)
    drawings.switch(apart, on=False)
    text = _read_shown(drawings, unseen, body=False)
    areas = np.concatenate([drawn, drawings.bounds[drawings.kinds == IMAGE]])
    return text, read_asides(drawings, apart, arrange), areas


def _over_drawings(drawings: Drawings, searchable: np.ndarray) -> Rects:
    """Around unpainted text, which may stand for letters that are drawn as curves."""
    reach = 0.5 * drawings.sizes[searchable, None] * (-1, -1, 1, 1)
    return drawings.bounds[searchable] + reach
