"""What a classifier sees: a node for each region of the layout, and the document's TF-IDF."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np

from docgraph.document import WHOLE_PAGE, Document, Page, Region, RegionKind
from docgraph.features.edges import nearest, with_loops
from docgraph.features.tfidf import Tfidf, TfidfSettings
from docgraph.features.word2vec import Word2VecSettings, WordVectors
from docgraph.storage.shelf import Shelf

EdgeRule = Literal["complete", "nearest", "reading_order"]
KINDS = get_args(RegionKind)
# The box, its width and height, how much text it has, its kind, and whether it is a whole page.
LAYOUT_WIDTH = 8 + len(KINDS)
NEIGHBOURS = 3


class RegionArrays(NamedTuple):
    """One document. A part that the model does without is None."""

    # A row an edge: source and target
    edges: np.ndarray
    # A row a node
    layout: np.ndarray
    words: np.ndarray | None
    images: np.ndarray | None
    # One row: the mean of its pages' image features
    page_images: np.ndarray | None
    # The TF-IDF's columns that are not zero, their values, and the node that each first occurs in
    terms: np.ndarray | None
    term_weights: np.ndarray | None
    term_nodes: np.ndarray | None


@dataclass(frozen=True)
class Vocabularies:
    """What is learned from the training text before any graph is built."""

    word_vectors: WordVectors | None
    tfidf: Tfidf | None

    def save(self, folder: Path) -> None:
        for part in (self.word_vectors, self.tfidf):
            if part is not None:
                part.save(folder)


@dataclass(frozen=True, kw_only=True)
class RegionFeatures:
    word2vec: Word2VecSettings | None = None
    tfidf: TfidfSettings | None = None
    edges: EdgeRule = "nearest"
    page_node: bool = True
    regions: bool = True
    # Whether a baseline gets the words in their order.
    word_order: bool = False

    def learn(
        self, documents: Sequence[Document], earlier: Vocabularies | None = None
    ) -> Vocabularies:
        """All that `earlier` has keeps its place, as there are weights for it."""
        texts = Shelf[str](len)
        for document in documents:
            texts.put(text_of(document))
        tfidf = Tfidf.train(self.tfidf, texts) if self.tfidf else None
        if earlier is None:
            vectors = WordVectors.train(self.word2vec, texts) if self.word2vec else None
            return Vocabularies(vectors, tfidf)
        if tfidf is not None and earlier.tfidf is not None:
            tfidf = earlier.tfidf.extended(tfidf)
        return Vocabularies(earlier.word_vectors, tfidf)

    def load_vocabularies(self, folder: Path) -> Vocabularies:
        return Vocabularies(
            WordVectors.load(folder) if self.word2vec else None,
            Tfidf.load(folder) if self.tfidf else None,
        )

    def has_page_node(self, page: Page) -> bool:
        """A page with no region has one anyway, so that every document has a graph."""
        return self.page_node or not self._regions(page)

    def _regions(self, page: Page) -> tuple[Region, ...]:
        return page.regions if self.regions else ()

    def nodes(self, page: Page) -> list[Region]:
        whole = Region("\n".join(region.text for region in page.regions), WHOLE_PAGE, "other")
        return [whole] * self.has_page_node(page) + list(self._regions(page))

    def whole_pages(self, images: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Of each page's image features, those of the page itself, if it has a node."""
        return [page[0].astype(np.float32) for page in images] if self.page_node else []

    def arrays(
        self, document: Document, vocabularies: Vocabularies, images: Sequence[np.ndarray] | None
    ) -> RegionArrays:
        """`images` has, for each page, the image features of each of its nodes."""
        nodes = [node for page in document.pages for node in self.nodes(page)]
        vectors, tfidf = vocabularies.word_vectors, vocabularies.tfidf
        wholes = self.whole_pages(images or ())
        return RegionArrays(
            with_loops(self.edge_list(document.pages), len(nodes)),
            np.array([_layout(node) for node in nodes], np.float32),
            None if vectors is None else np.stack([vectors.mean(node.text) for node in nodes]),
            np.concatenate(list(images)) if images else None,
            np.mean(wholes, 0)[None] if wholes else None,
            *((None, None, None) if tfidf is None else tfidf.vector(self._own_texts(document))),
        )

    def _own_texts(self, document: Document) -> list[str]:
        """Each node's text. A page that has regions leaves its own to them."""
        texts = []
        for page in document.pages:
            own = [region.text for region in self._regions(page)]
            texts += [""] * self.page_node + own if own else [self.nodes(page)[0].text]
        return texts

    def edge_list(self, pages: Sequence[Page]) -> np.ndarray:
        """Rows of (source, target), both ways. Each page's first node is joined to the next's."""
        pairs: set[tuple[int, int]] = set()
        first = 0
        for number, page in enumerate(pages, 1):
            regions = self._regions(page)
            offset, count = first + self.has_page_node(page), len(regions)
            pairs.update((offset + a, offset + b) for a, b in _join(regions, self.edges))
            if self.has_page_node(page):
                pairs.update((first, offset + region) for region in range(count))
            if number < len(pages):
                pairs.add((first, offset + count))
            first = offset + count
        both_ways = sorted(pairs | {(b, a) for a, b in pairs})
        return np.array(both_ways, np.int64).reshape(-1, 2)


def text_of(document: Document) -> str:
    return "\n".join(region.text for page in document.pages for region in page.regions)


def _join(regions: Sequence[Region], rule: EdgeRule) -> list[tuple[int, int]]:
    count = len(regions)
    if rule == "reading_order":
        return [(index - 1, index) for index in range(1, count)]
    if rule == "complete" or count <= NEIGHBOURS + 1:
        return list(permutations(range(count), 2))
    centres = np.array([region.box for region in regions]).reshape(-1, 2, 2).mean(1)
    return nearest(centres, NEIGHBOURS)


def _layout(node: Region) -> list[float]:
    box, amount = node.box, float(np.log1p(len(node.text))) / 8
    kinds = [float(node.kind == kind) for kind in KINDS]
    return [*box, box.width, box.height, amount, *kinds, float(box is WHOLE_PAGE)]
