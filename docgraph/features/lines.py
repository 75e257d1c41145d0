"""What an extractor sees: tokens, a node for each segment, edges along and between lines."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from docgraph.document import Document
from docgraph.features.columns import column_arrays
from docgraph.features.edges import with_loops
from docgraph.features.geometry import segment_geometry
from docgraph.features.spelling import spell
from docgraph.fields.tokens import Tokens


class LineArrays(NamedTuple):
    """One document. Node 0 stands for all of it, and is the global node if edges lead to it."""

    # A row an edge: source and target
    edges: np.ndarray
    # A row a node
    geometry: np.ndarray
    # A row a token. `words` numbers the different words from 0.
    token_nodes: np.ndarray
    grams: np.ndarray
    shapes: np.ndarray
    words: np.ndarray
    # Only for tables: each token's node in the graph of words, and a row for each such node.
    token_words: np.ndarray | None = None
    word_geometry: np.ndarray | None = None
    word_neighbours: np.ndarray | None = None

    def nodes_of(self, start: int, stop: int) -> np.ndarray:
        return np.r_[0, self.token_nodes[start] : self.token_nodes[stop - 1] + 1]

    def part(self, start: int, stop: int) -> Self:
        """The subgraph that holds the tokens from `start` to `stop`."""
        if stop - start == len(self.words):
            return self
        nodes = self.nodes_of(start, stop)
        numbers = np.full(len(self.geometry), -1)
        numbers[nodes] = np.arange(len(nodes))
        edges = numbers[self.edges]
        return self._words_part(start, stop)._replace(
            edges=edges[(edges >= 0).all(1)],
            geometry=self.geometry[nodes],
            token_nodes=numbers[self.token_nodes[start:stop]],
            grams=self.grams[start:stop],
            shapes=self.shapes[start:stop],
            words=np.unique(self.words[start:stop], return_inverse=True)[1],
        )

    def _words_part(self, start: int, stop: int) -> Self:
        if self.token_words is None or self.word_geometry is None or self.word_neighbours is None:
            return self
        words = np.r_[0, self.token_words[start] : self.token_words[stop - 1] + 1]
        numbers = np.zeros(len(self.word_geometry), int)
        numbers[words] = np.arange(len(words))
        return self._replace(
            token_words=numbers[self.token_words[start:stop]],
            word_geometry=self.word_geometry[words],
            word_neighbours=numbers[self.word_neighbours[words]],
        )


@dataclass(frozen=True, kw_only=True)
class LineFeatures:
    global_node: bool = True
    # Whether words are joined along columns and to headings, as they are where there are rows.
    columns: bool = False

    def arrays(self, document: Document, tokens: Tokens) -> LineArrays:
        geometry = segment_geometry(document)
        edges = line_edges(document) + 1
        if self.global_node:
            segments = np.arange(1, len(geometry))
            spokes = np.column_stack([np.zeros_like(segments), segments])
            edges = np.concatenate([edges, spokes, spokes[:, ::-1]])
        line_sizes = [len(line) for page in document.pages for line in page.lines]
        spelling = spell(tokens, np.arange(len(line_sizes)).repeat(line_sizes))
        columns = column_arrays(tokens) if self.columns else ()
        return LineArrays(
            with_loops(edges, len(geometry)), geometry, tokens.segments + 1, *spelling, *columns
        )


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
