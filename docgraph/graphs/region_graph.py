"""The classification graph: a node for each region of the layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
import torch
from torch import Tensor

from docgraph.document import WHOLE_PAGE, Box, Document, Page, Region, RegionKind
from docgraph.encoders.base import Pieces, TextEncoder
from docgraph.encoders.tfidf import Tfidf, TfidfSettings
from docgraph.encoders.word2vec import Word2VecSettings, WordVectors
from docgraph.graphs.builder import GraphBuilder, Reading
from docgraph.graphs.topology import Movable, Topology, join

EdgeRule = Literal["complete", "nearest", "reading_order"]
KINDS = get_args(RegionKind)
# The box, its width and height, how much text it has, its kind, and whether it is a whole page.
LAYOUT_WIDTH = 8 + len(KINDS)
NEIGHBOURS = 3


@dataclass(frozen=True)
class RegionGraph(Movable):
    """One document or a batch."""

    topology: Topology
    # A row a node
    layout: Tensor
    words: Tensor | None
    images: Tensor | None
    # A row a document: the mean of its pages' image features, and its TF-IDF as a sparse row
    page_images: Tensor | None
    term_counts: Tensor | None
    terms: Tensor | None
    term_weights: Tensor | None
    # An item a document: its text in order, for the baselines
    pieces: tuple[Pieces, ...] = ()
    word_rows: tuple[Tensor, ...] = ()

    @classmethod
    def batch(cls, parts: Sequence[Self]) -> Self:
        joined = {name: join(parts, name) for name in vars(parts[0]) if name != "topology"}
        return cls(Topology.batch([part.topology for part in parts]), **joined)


@dataclass(frozen=True)
class Vocabularies:
    """What is learned from the training text before any graph is built."""

    word_vectors: WordVectors | None
    tfidf: Tfidf | None

    def save(self, folder: Path) -> None:
        for part in (self.word_vectors, self.tfidf):
            if part is not None:
                part.save(folder)


@dataclass(frozen=True)
class RegionGraphBuilder(GraphBuilder):
    word2vec: Word2VecSettings | None = None
    tfidf: TfidfSettings | None = None
    edges: EdgeRule = "nearest"
    page_node: bool = True
    regions: bool = True
    text_encoder: TextEncoder | None = None
    word_order: bool = False

    def learn(self, documents: Sequence[Document]) -> Vocabularies:
        texts = [text_of(document) for document in documents]
        return Vocabularies(
            WordVectors.train(self.word2vec, texts) if self.word2vec else None,
            Tfidf.train(self.tfidf, texts) if self.tfidf else None,
        )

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

    def build(self, reading: Reading, vocabularies: Vocabularies) -> RegionGraph:
        pages = reading.document.pages
        nodes = [node for page in pages for node in self.nodes(page)]
        text = text_of(reading.document)
        words = terms = term_weights = None
        word_rows: tuple[Tensor, ...] = ()
        if vocabularies.word_vectors is not None:
            means = [vocabularies.word_vectors.mean(node.text) for node in nodes]
            words = torch.from_numpy(np.stack(means))
            if self.word_order:
                word_rows = (torch.tensor(vocabularies.word_vectors.sequence(text)),)
        if vocabularies.tfidf is not None:
            sparse = vocabularies.tfidf.vector(text)
            terms, term_weights = map(torch.from_numpy, sparse)
        images, page_images = self.images(reading)
        return RegionGraph(
            topology=Topology.from_edges(self.edge_list(pages), len(nodes)),
            layout=torch.tensor([_layout(node) for node in nodes]),
            words=words,
            images=images,
            page_images=page_images,
            term_counts=None if terms is None else torch.tensor([len(terms)]),
            terms=terms,
            term_weights=term_weights,
            pieces=(self.text_encoder.split(text.split()),) if self.text_encoder else (),
            word_rows=word_rows,
        )

    def image_boxes(self, page: Page) -> list[Box]:
        return [node.box for node in self.nodes(page)]

    def images(self, reading: Reading) -> tuple[Tensor | None, Tensor | None]:
        """Each node's image features, and the mean of the page nodes'."""
        if self.image_encoder is None:
            return None, None
        pages = self.image_features(reading)
        wholes = torch.stack([page[0] for page in pages]).float().mean(0, keepdim=True)
        return torch.cat(list(pages)), wholes if self.page_node else None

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
    from scipy.spatial import KDTree

    centres = np.array([region.box for region in regions]).reshape(-1, 2, 2).mean(1)
    _, nearest = KDTree(centres).query(centres, NEIGHBOURS + 1)
    return [(a, b) for a, near in enumerate(nearest.tolist()) for b in near if a != b]


def _layout(node: Region) -> list[float]:
    box, amount = node.box, float(np.log1p(len(node.text))) / 8
    kinds = [float(node.kind == kind) for kind in KINDS]
    return [*box, box.width, box.height, amount, *kinds, float(box is WHOLE_PAGE)]
