"""The extraction graph: a node for each segment, edges along and between lines, a global node."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import torch
from torch import Tensor

from docgraph.document import Box, Document, Page
from docgraph.encoders.base import Pieces, TextEncoder
from docgraph.features.geometry import segment_geometry
from docgraph.features.spelling import spell
from docgraph.fields.tokens import Tokens
from docgraph.graphs.builder import GraphBuilder, Reading
from docgraph.graphs.topology import Movable, Topology, join


def line_edges(document: Document) -> np.ndarray:
    """Rows of (source, target) over `document.segments`.

    A segment hears the others of its line and all of the line before, across page breaks too.
    """
    edges: list[tuple[int, int]] = []
    line = range(0)
    for page in document.pages:
        for segments in page.lines:
            before, line = line, range(line.stop, line.stop + len(segments))
            edges += [pair for pair in product([*before, *line], line) if pair[0] != pair[1]]
    return np.array(edges, np.int64).reshape(-1, 2)


@dataclass(frozen=True)
class LineGraph(Movable):
    """One document or a batch. Node 0 of each document stands for all of it.

    That node is the global node when it is joined to the segments, and has no effect otherwise.
    """

    topology: Topology
    # A row a node
    geometry: Tensor
    images: Tensor | None
    # A row a token
    token_nodes: Tensor
    grams: Tensor
    shapes: Tensor
    words: Tensor
    # A row a document
    token_counts: Tensor
    # An item a document: a frozen text encoder's output, or a tuned one's input
    text_states: tuple[Tensor, ...] = ()
    pieces: tuple[Pieces, ...] = ()

    @classmethod
    def batch(cls, parts: Sequence[Self]) -> Self:
        topology = Topology.batch([part.topology for part in parts])
        token_counts = join(parts, "token_counts")
        first_tokens = token_counts.cumsum(0) - token_counts
        return cls(
            topology=topology,
            geometry=join(parts, "geometry"),
            images=join(parts, "images"),
            token_nodes=join(parts, "token_nodes")
            + topology.first_nodes.repeat_interleave(token_counts),
            grams=join(parts, "grams"),
            shapes=join(parts, "shapes"),
            words=join(parts, "words") + first_tokens.repeat_interleave(token_counts),
            token_counts=token_counts,
            text_states=join(parts, "text_states"),
            pieces=join(parts, "pieces"),
        )

    def part(self, start: int, stop: int) -> Self:
        """The subgraph of one document that holds its tokens from `start` to `stop`."""
        first, last = int(self.token_nodes[start]), int(self.token_nodes[stop - 1])
        nodes = torch.tensor([0, *range(first, last + 1)])
        pieces = []
        for ids, tokens in self.pieces:
            inside = (tokens >= start) & (tokens < stop)
            pieces.append(Pieces(ids[inside], tokens[inside] - start))
        return replace(
            self,
            topology=Topology.of(self.topology.graph.subgraph(nodes, store_ids=False)),
            geometry=self.geometry[nodes],
            images=None if self.images is None else self.images[nodes],
            token_nodes=self.token_nodes[start:stop] - first + 1,
            grams=self.grams[start:stop],
            shapes=self.shapes[start:stop],
            words=self.words[start:stop].unique(return_inverse=True)[1],
            token_counts=torch.tensor([stop - start]),
            text_states=tuple(
                torch.cat([states[:1], states[1 + start : 1 + stop]]) for states in self.text_states
            ),
            pieces=tuple(pieces),
        )


@dataclass(frozen=True)
class LineGraphBuilder(GraphBuilder):
    whole_page = True

    text_encoder: TextEncoder | None = None
    global_node: bool = True

    def build(self, reading: Reading, tokens: Tokens) -> LineGraph:
        document = reading.document
        geometry = torch.from_numpy(segment_geometry(document))
        line_sizes = [len(line) for page in document.pages for line in page.lines]
        grams, shapes, words = spell(tokens, np.arange(len(line_sizes)).repeat(line_sizes))
        graph = LineGraph(
            topology=self._topology(document, len(geometry)),
            geometry=geometry,
            images=self._images(reading),
            token_nodes=torch.from_numpy(tokens.segments).long() + 1,
            grams=torch.from_numpy(grams),
            shapes=torch.from_numpy(shapes),
            words=torch.from_numpy(words),
            token_counts=torch.tensor([len(tokens)]),
        )
        if (encoder := self.text_encoder) is None:
            return graph
        if not encoder.frozen:
            return replace(graph, pieces=(encoder.split(tokens.words),))
        states = encoder.frozen_features(
            reading.features_key(tokens.words),
            lambda: encoder.encode(encoder.split(tokens.words), geometry[graph.token_nodes, :4]),
        )
        return replace(graph, text_states=(states,))

    def _topology(self, document: Document, node_count: int) -> Topology:
        edges = line_edges(document) + 1
        if self.global_node:
            spokes = np.column_stack([np.zeros(node_count - 1, np.int64), np.arange(1, node_count)])
            edges = np.concatenate([edges, spokes, spokes[:, ::-1]])
        return Topology.from_edges(edges, node_count)

    def image_boxes(self, page: Page) -> list[Box]:
        return [segment.box for segment in page.segments]

    def _images(self, reading: Reading) -> Tensor | None:
        if self.image_encoder is None:
            return None
        pages = self.image_features(reading)
        whole = torch.stack([page[0] for page in pages]).mean(0, keepdim=True)
        return torch.cat([whole, *(page[1:] for page in pages)])
