"""Which of a page's text a viewer might not show. On most pages none, and nothing is drawn."""

from typing import NamedTuple

import numpy as np
import pypdfium2.raw as pdfium_c

from docgraph.formats.pdf.bulk import ask, fetch, plain
from docgraph.formats.pdf.drawings import FORM, PATH, TEXT, Drawings
from docgraph.formats.pdf.frame import meetings, moved, sides

# Colours this near in every channel, of 255, may look the same.
_NEAR_COLOUR = 24
# In points: a thinner shape is a rule, and hides nothing.
_RULE = 2.0
_FAR = 1e6
# With more, drawing the page is quicker than measuring them.
_MOST_CLIPS = 100
_OPTIONAL = np.frombuffer("OC\0".encode("utf-16-le"), np.uint16)


class Suspects(NamedTuple):
    """Masks over the rows of the drawings."""

    anyhow: np.ndarray
    # Something is painted over it.
    covered: np.ndarray
    # It is in a layer, which may be off.
    optional: np.ndarray


def find_suspects(drawings: Drawings, notes: np.ndarray) -> Suspects:
    """`notes` are the rectangles of the annotations, which are painted last."""
    texts = drawings.live_texts()
    rows = np.concatenate([texts, np.flatnonzero(drawings.kinds == FORM)])
    optional, anyhow = np.zeros((2, len(drawings.kinds)), bool)
    optional[_optional(drawings, rows)] = True
    anyhow[rows] = drawings.ask(pdfium_c.FPDFPageObj_HasTransparency, rows)
    anyhow[_clipped(drawings, rows)] = True
    optional = drawings.with_contents(optional)
    covered, camouflaged = _against_shapes(drawings, texts, notes)
    anyhow = drawings.with_contents(anyhow) | optional | covered | camouflaged
    anyhow |= drawings.colours[:, :3].min(axis=1) > 255 - _NEAR_COLOUR
    anyhow |= drawings.modes == pdfium_c.FPDF_TEXTRENDERMODE_STROKE
    return Suspects(anyhow & (drawings.kinds == TEXT) & drawings.on, covered, optional)


def clip_bounds(drawings: Drawings, row: int) -> tuple[np.ndarray, bool]:
    """The rectangle that an object's own clipping paths leave, and whether all are rectangles."""
    clip = plain(pdfium_c.FPDFPageObj_GetClipPath)(int(drawings.handles[row]))
    left, bottom, right, top, square = -_FAR, -_FAR, _FAR, _FAR, True
    for path in range(plain(pdfium_c.FPDFClipPath_CountPaths)(clip)):
        places = range(plain(pdfium_c.FPDFClipPath_CountPathSegments)(clip, path))
        if steps := ask(pdfium_c.FPDFClipPath_GetPathSegment, clip, path, places):
            xs, ys = fetch(pdfium_c.FPDFPathSegment_GetPoint, np.float32, 2, steps).T.tolist()
            left, right = max(left, min(xs)), min(right, max(xs))
            bottom, top = max(bottom, min(ys)), min(top, max(ys))
            square &= len(set(zip(xs, ys, strict=True))) == 4 == len(set(xs)) + len(set(ys))
    edges, holder = (
        np.array([left, bottom, max(right, left), max(top, bottom)]),
        drawings.holders[row],
    )
    return (edges if holder < 0 else moved(edges[None], drawings.spaces[holder])[0]), square


def _clipped(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    """Those that a clipping path may cost a letter. A cell often only grazes its text."""
    # PDFium has already dropped a clipping rectangle that holds the whole object.
    clips = drawings.ask(pdfium_c.FPDFPageObj_GetClipPath, rows).tolist()
    rows = rows[np.array(ask(pdfium_c.FPDFClipPath_CountPaths, clips), int) > 0]
    if not 0 < len(rows) <= _MOST_CLIPS:
        return rows
    edges, square = map(np.array, zip(*(clip_bounds(drawings, row) for row in rows), strict=True))
    bounds = drawings.bounds[rows]
    slack = 0.4 * np.minimum(sides(bounds), drawings.sizes[rows, None])
    inside = (edges[:, :2] <= bounds[:, :2] + slack) & (edges[:, 2:] >= bounds[:, 2:] - slack)
    return rows[~(square & inside.all(axis=1))]


def _optional(drawings: Drawings, rows: np.ndarray) -> np.ndarray:
    counts = drawings.ask(pdfium_c.FPDFPageObj_CountMarks, rows)
    if not counts.any():
        return rows[:0]
    owners = np.repeat(rows, counts)
    places = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    found = drawings.ask(pdfium_c.FPDFPageObj_GetMark, owners, places.tolist())
    marks, which = np.unique(found, return_inverse=True)
    # A longer name does not fit, and is not written.
    names, length = np.zeros((len(marks), len(_OPTIONAL)), np.uint16), np.zeros(1, np.uint64)
    starts = range(names.ctypes.data, names.ctypes.data + names.nbytes, _OPTIONAL.nbytes)
    get_name = pdfium_c.FPDFPageObjMark_GetName
    ask(get_name, marks.tolist(), starts, _OPTIONAL.nbytes, length.ctypes.data)
    return owners[(names == _OPTIONAL).all(axis=1)[which]]


def _against_shapes(drawings: Drawings, texts: np.ndarray, notes: np.ndarray) -> np.ndarray:
    """Two masks: the text under something, and the text on something that may be its colour."""
    covered, camouflaged = found = np.zeros((2, len(drawings.kinds)), bool)
    broad = sides(drawings.bounds).min(axis=1) > _RULE
    shapes = np.flatnonzero(broad & (drawings.kinds != TEXT) & (drawings.kinds != FORM))
    if not (len(shapes) or len(notes)):
        return found
    filled = drawings.fetch(pdfium_c.FPDFPath_GetDrawMode, np.int32, 2, shapes)[:, 0] != 0
    thick = drawings.fetch(pdfium_c.FPDFPageObj_GetStrokeWidth, np.float32, 1, shapes)[:, 0] > _RULE
    solid = filled | thick | (drawings.kinds[shapes] != PATH)
    shapes, filled, places = shapes[solid], filled[solid], drawings.bounds[texts]
    strokes = drawings.fetch(pdfium_c.FPDFPageObj_GetStrokeColor, np.int32, 4, shapes)
    colours = np.where(filled[:, None], drawings.fills(shapes), strokes)[:, :3]
    pictured = drawings.kinds[shapes] != PATH
    for text, shape, shared in meetings(places, np.concatenate([drawings.bounds[shapes], notes])):
        deep = shared > 0.25 * np.minimum(sides(places[text]), drawings.sizes[texts[text], None])
        text, shape = texts[text[deep.all(axis=1)]], shape[deep.all(axis=1)]
        covered[text[shape >= len(shapes)]] = True
        text, shape = text[shape < len(shapes)], shape[shape < len(shapes)]
        covered[text[shapes[shape] > text]] = True
        contrast = np.abs(colours[shape] - drawings.colours[text, :3]).max(axis=1)
        camouflaged[text[(contrast < _NEAR_COLOUR) | pictured[shape]]] = True
    return found
