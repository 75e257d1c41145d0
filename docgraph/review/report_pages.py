"""A document's pages as the report draws them: a picture, the text, and the graph."""

import base64
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from docgraph.document import WHOLE_PAGE, Document, Segment
from docgraph.errors import DocumentError
from docgraph.graphs.builder import GraphBuilder
from docgraph.graphs.line_graph import line_edges
from docgraph.graphs.region_graph import RegionGraphBuilder
from docgraph.reading.files import Source
from docgraph.reading.images import page_images
from docgraph.reading.options import ReadOptions

log = logging.getLogger(__name__)

# Small print stays legible at this size, which is 130 dpi on A4.
_LONGEST_SIDE = 1500
# A long receipt is scaled by its area, or it would be too narrow to read.
_USUAL_SHAPE = 1.5
_WEBP_SIDE = 16_383
# Whole numbers in these units are shorter to write than fractions of the page.
_UNITS = 10_000
_GREYS = [round(level / 51) * 51 for level in range(256)]


def describe_pages(document: Document, builder: GraphBuilder) -> list[dict[str, Any]]:
    """Each page's `segments`, `nodes` and `edges`. Extraction's nodes are its segments."""
    pages: list[dict[str, Any]] = [
        {"segments": [_segment(segment) for segment in page.segments], "edges": []}
        for page in document.pages
    ]
    if isinstance(builder, RegionGraphBuilder):
        for described, page in zip(pages, document.pages, strict=True):
            described["nodes"] = [
                [*_units(node.box), "page" if node.box is WHOLE_PAGE else node.kind]
                for node in builder.nodes(page)
            ]
        edges = builder.edge_list(document.pages)
    else:
        edges = line_edges(document)
    starts = np.cumsum([0, *(len(page.get("nodes", page["segments"])) for page in pages)])
    pairs = np.unique(np.sort(edges, axis=1), axis=0)
    owners = np.searchsorted(starts, pairs, side="right") - 1
    # Numbered from each page's first node, so an end on another page is out of its range.
    for pair, on_pages in zip(pairs.tolist(), owners.tolist(), strict=True):
        for index in set(on_pages):
            pages[index]["edges"] += [node - int(starts[index]) for node in pair]
    return pages


def _units(sides: Iterable[float]) -> list[int]:
    return [round(side * _UNITS) for side in sides]


def _segment(segment: Segment) -> list[Any]:
    """The box, then each word as its text with the space after it, its left and its right."""
    words: list[Any] = []
    position = 0
    for word in segment.words:
        position = segment.text.find(word.text, position) + len(word.text)
        space = " " * (segment.text[position : position + 1].strip() == "")
        words += [word.text + space, *_units((word.box.left, word.box.right))]
    return [*_units(segment.box), *words]


def pictures(
    source: Source, document: Document, options: ReadOptions, indices: Sequence[int]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each page's `picture` as a data URL, or the `note` that stands in for it."""
    if document.pages[0].origin == "plain text":
        yield from ((index, {"note": "plain text"}) for index in range(len(document.pages)))
        return
    shape = max(page.height / page.width for page in document.pages)
    side = min(round(_LONGEST_SIDE * max(shape / _USUAL_SHAPE, 1) ** 0.5), _WEBP_SIDE)
    images = page_images(source, document, options, side, indices)
    for done, index in enumerate(indices):
        try:
            image = next(images)
        except DocumentError as error:
            log.warning("%s: some pages are shown as text only. %s", source.name, error)
            yield from ((rest, {"note": f"text only. {error}"}) for rest in indices[done:])
            return
        yield index, {"picture": _data_url(image, document.pages[index].origin == "text layer")}


def _data_url(image: Image.Image, typeset: bool) -> str:
    data = io.BytesIO()
    if typeset and _is_print(image):
        # Six greys keep type sharp, in half the bytes that lossy compression takes.
        image.convert("L").point(_GREYS).save(data, "WEBP", lossless=True, method=1, quality=20)
    else:
        image.save(data, "WEBP", quality=45, method=2)
    return f"data:image/webp;base64,{base64.b64encode(data.getvalue()).decode()}"


def _is_print(image: Image.Image) -> bool:
    """Whether the page is black type on white, with no colour or photograph to lose."""
    pixels = np.asarray(image.reduce(4))
    return bool(np.ptp(pixels, axis=2).max() < 16 and (pixels > 250).mean() > 0.5)
