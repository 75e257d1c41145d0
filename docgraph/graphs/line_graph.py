"""The extraction graph: a node for each segment, edges along and between lines, a global node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from docgraph.document import Box, Page
from docgraph.encoders.base import Pieces
from docgraph.features.lines import LineArrays, LineFeatures
from docgraph.fields.tokens import Tokens
from docgraph.graphs.builder import GraphBuilder
from docgraph.graphs.topology import Movable, Topology, join
from docgraph.inference.model import Reading


@dataclass(frozen=True)
class LineGraph(Movable):
    """One document or a batch. Node 0 of each document stands for all of it.

    That node is the global node when it is joined to the segments, and has no effect otherwise.
    """

    topology: Topology
    # A row a node
    geometry: Tensor
    # A row a token
    token_documents: Tensor
    token_nodes: Tensor
    grams: Tensor
    shapes: Tensor
    words: Tensor
    # A row a document
    token_counts: Tensor
    # The graph of words, as in LineArrays
    token_words: Tensor | None = None
    word_geometry: Tensor | None = None
    word_neighbours: Tensor | None = None
    # A row a node
    images: Tensor | None = None
    # An item a document: a frozen text encoder's output, or a tuned one's input
    text_states: tuple[Tensor, ...] = ()
    pieces: tuple[Pieces, ...] = ()

    @classmethod
    def of(cls, arrays: LineArrays) -> Self:
        present = (pair for pair in arrays._asdict().items() if pair[1] is not None)
        tensors = {name: torch.from_numpy(each) for name, each in present}
        del tensors["edges"]
        return cls.single(Topology.from_edges(arrays.edges, len(arrays.geometry)), **tensors)

    @classmethod
    def single(cls, topology: Topology, **tensors: Any) -> Self:
        """One document, from its LineArrays as tensors."""
        words = tensors["words"]
        counts = words.new_full([1], words.shape[0])
        return cls(
            topology, token_documents=torch.zeros_like(words), token_counts=counts, **tensors
        )

    @property
    def word_count(self) -> Tensor:
        return functional.pad(self.words + 1, (1, 0)).max()

    @classmethod
    def batch(cls, parts: Sequence[Self]) -> Self:
        topology = Topology.batch([part.topology for part in parts])
        token_counts = join(parts, "token_counts")
        word_counts = torch.stack([part.word_count for part in parts])
        documents = torch.repeat_interleave(token_counts)
        return cls(
            topology=topology,
            geometry=join(parts, "geometry"),
            images=join(parts, "images"),
            token_documents=documents,
            token_nodes=join(parts, "token_nodes") + topology.first_nodes[documents],
            grams=join(parts, "grams"),
            shapes=join(parts, "shapes"),
            words=join(parts, "words") + (word_counts.cumsum(0) - word_counts)[documents],
            token_counts=token_counts,
            text_states=join(parts, "text_states"),
            pieces=join(parts, "pieces"),
            **cls._word_graphs(parts),
        )

    @staticmethod
    def _word_graphs(parts: Sequence["LineGraph"]) -> dict[str, Any]:
        if (geometry := join(parts, "word_geometry")) is None:
            return {}
        sizes = (len(part.word_geometry) for part in parts if part.word_geometry is not None)
        firsts = list(zip(parts, accumulate(sizes, initial=0), strict=False))
        return {"word_geometry": geometry} | {
            name: torch.cat([getattr(part, name) + first for part, first in firsts])
            for name in ("token_words", "word_neighbours")
        }

    def part(self, start: int, stop: int) -> Self:
        """The subgraph of one document that holds its tokens from `start` to `stop`."""
        if stop - start == len(self.words):
            return self
        edges = torch.stack([self.topology.sources, self.topology.targets], dim=1)
        tensors = edges, *(getattr(self, name) for name in LineArrays._fields[1:])
        arrays = LineArrays._make(each if each is None else each.numpy() for each in tensors)
        pieces = []
        for ids, tokens in self.pieces:
            inside = (tokens >= start) & (tokens < stop)
            pieces.append(Pieces(ids[inside], tokens[inside] - start))
        return replace(
            self.of(arrays.part(start, stop)),
            images=None if self.images is None else self.images[arrays.nodes_of(start, stop)],
            text_states=tuple(
                torch.cat([states[:1], states[1 + start : 1 + stop]]) for states in self.text_states
            ),
            pieces=tuple(pieces),
        )


@dataclass(frozen=True)
class LineGraphBuilder(GraphBuilder, LineFeatures):
    features_kind, whole_page = LineFeatures, True

    def build(self, reading: Reading, tokens: Tokens) -> LineGraph:
        graph = LineGraph.of(self.arrays(reading.document, tokens))
        graph, geometry = replace(graph, images=self._images(reading)), graph.geometry
        if (encoder := self.text_encoder) is None:
            return graph
        if not encoder.frozen:
            return replace(graph, pieces=(encoder.split(tokens.words),))
        states = encoder.frozen_features(
            reading.features_key(tokens.words),
            lambda: encoder.encode(encoder.split(tokens.words), geometry[graph.token_nodes, :4]),
        )
        return replace(graph, text_states=(states,))

    def image_boxes(self, page: Page) -> list[Box]:
        return [segment.box for segment in page.segments]

    def _images(self, reading: Reading) -> Tensor | None:
        if self.image_encoder is None:
            return None
        pages = self.image_features(reading)
        whole = torch.stack([page[0] for page in pages]).mean(0, keepdim=True)
        return torch.cat([whole, *(page[1:] for page in pages)])
