"""The classification graph: a node for each region of the layout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from docgraph.document import Box, Page
from docgraph.encoders.base import Pieces
from docgraph.features.regions import RegionFeatures, Vocabularies, text_of
from docgraph.graphs.builder import GraphBuilder
from docgraph.graphs.topology import Movable, Topology, join
from docgraph.inference.model import Reading


@dataclass(frozen=True)
class RegionGraph(Movable):
    """One document or a batch."""

    topology: Topology
    # A row a node
    layout: Tensor
    words: Tensor | None = None
    images: Tensor | None = None
    # A row a document: the mean of its pages' image features, and its TF-IDF as a sparse row
    page_images: Tensor | None = None
    term_counts: Tensor | None = None
    terms: Tensor | None = None
    term_weights: Tensor | None = None
    term_nodes: Tensor | None = None
    # An item a document: its text in order, for the baselines
    pieces: tuple[Pieces, ...] = ()
    word_rows: tuple[Tensor, ...] = ()

    @classmethod
    def single(cls, topology: Topology, **tensors: Any) -> Self:
        """One document, from its RegionArrays as tensors."""
        if (terms := tensors.get("terms")) is not None:
            tensors["term_counts"] = topology.sources.new_full([1], terms.shape[0])
        return cls(topology, **tensors)

    @classmethod
    def batch(cls, parts: Sequence[Self]) -> Self:
        joined = {name: join(parts, name) for name in vars(parts[0]) if name != "topology"}
        return cls(Topology.batch([part.topology for part in parts]), **joined)

    @property
    def node_documents(self) -> Tensor:
        """The document of each node."""
        if len(counts := self.topology.node_counts) == 1:
            return torch.zeros_like(self.layout[:, 0], dtype=torch.long)
        return torch.repeat_interleave(counts)

    @property
    def placed_terms(self) -> tuple[Tensor, Tensor, Tensor]:
        """Each term's column, weight and node. One more weighs nothing, so there always is one."""
        parts: list[Any] = [self.terms, self.term_weights, self.term_nodes]
        if len(self.topology.node_counts) > 1:
            counts: Any = self.term_counts
            parts[2] = parts[2] + self.topology.first_nodes.repeat_interleave(counts)
        terms, weights, nodes = (functional.pad(part, (0, 1)) for part in parts)
        return terms.long(), weights, nodes.long()


@dataclass(frozen=True)
class RegionGraphBuilder(GraphBuilder, RegionFeatures):
    features_kind = RegionFeatures

    def images(self, reading: Reading) -> list[np.ndarray]:
        return [page.numpy() for page in self.image_features(reading)] if self.image_encoder else []

    def build(
        self,
        reading: Reading,
        vocabularies: Vocabularies,
        images: Sequence[np.ndarray] | None = None,
    ) -> RegionGraph:
        images = self.images(reading) if images is None else images
        arrays = self.arrays(reading.document, vocabularies, images)
        present = ((name, each) for name, each in arrays._asdict().items() if each is not None)
        tensors = {name: torch.from_numpy(each) for name, each in present if name != "edges"}
        graph = RegionGraph.single(Topology.from_edges(arrays.edges, len(arrays.layout)), **tensors)
        text = text_of(reading.document)
        if self.word_order and vocabularies.word_vectors is not None:
            rows = torch.tensor(vocabularies.word_vectors.sequence(text))
            graph = replace(graph, word_rows=(rows,))
        if self.text_encoder:
            graph = replace(graph, pieces=(self.text_encoder.split(text.split()),))
        return graph

    def image_boxes(self, page: Page) -> list[Box]:
        return [node.box for node in self.nodes(page)]
