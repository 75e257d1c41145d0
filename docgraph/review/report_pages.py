"""A document's pages as the report draws them: a picture, the text, and the graph."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from docgraph.document import WHOLE_PAGE, Document, Segment
from docgraph.errors import DocumentError
from docgraph.features.lines import LineFeatures, line_edges
from docgraph.features.regions import RegionFeatures
from docgraph.review.report_pictures import Picture

log = logging.getLogger(__name__)

# Whole numbers in these units are shorter to write than fractions of the page.
_UNITS = 10_000


def describe_pages(
    document: Document, features: LineFeatures | RegionFeatures
) -> list[dict[str, Any]]:
    """Each page's `segments`, `nodes` and `edges`. Extraction's nodes are its segments."""
    pages: list[dict[str, Any]] = [
        {"segments": [_segment(segment) for segment in page.segments], "edges": []}
        for page in document.pages
    ]
    if isinstance(features, RegionFeatures):
        for described, page in zip(pages, document.pages, strict=True):
            described["nodes"] = [
                [*_units(node.box), "page" if node.box is WHOLE_PAGE else node.kind]
                for node in features.nodes(page)
            ]
        edges = features.edge_list(document.pages)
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
    name: str, document: Document, look: Picture, wanted: Iterable[int]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each wanted page's `picture`, or the `note` that stands in for it."""
    if document.pages[0].origin == "plain text":
        yield from ((index, {"note": "plain text"}) for index in range(len(document.pages)))
        return
    fault = None
    for index in wanted:
        try:
            yield index, {"picture": document.sights[look][index]}
        except DocumentError as error:
            fault = error
            yield index, {"note": f"text only. {error}"}
    if fault:
        log.warning("%s: some pages are shown as text only. %s", name, fault)
