"""A linear classifier on a whole document's TF-IDF and page images, solved before the first epoch.

With some hundreds of documents, a linear model on these wide features beats a network that has to
squeeze them through a few channels. Its scores are added to the graph network's.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from docgraph.graphs.region_graph import RegionGraph
from docgraph.nn.message_passing import weighted_rows
from docgraph.nn.ridge import ridge, times
from docgraph.storage.shelf import Shelf

# The length of a page's image features, beside the TF-IDF's length of 1.
IMAGE_LENGTH = 0.5
PENALTY = 0.15
# Predictions, to calibrate confidence on.
ENOUGH_HELD_OUT = 1000
_HELD_BYTES = 64 * 2**20


class LinearReadout(nn.Module):
    def __init__(self, terms: int, image_width: int, classes: int) -> None:
        super().__init__()
        self.terms = terms
        # Solved, not learned by gradient.
        self.weights = nn.Parameter(torch.zeros(terms + image_width, classes), requires_grad=False)
        self.bias = nn.Parameter(torch.zeros(classes), requires_grad=False)

    def forward(self, graph: RegionGraph, images: Tensor | None) -> Tensor:
        """`images` are the standardised features of each document's pages."""
        scores = self.bias.expand(len(graph.topology.node_counts), -1)
        if self.terms and graph.terms is not None and graph.term_counts is not None:
            rows, weights = (
                _by_document(each, graph) for each in (graph.terms, graph.term_weights)
            )
            scores = scores + weighted_rows(self.weights, rows.long(), weights)
        if images is not None:
            scores = scores + _scaled(images) @ self.weights[self.terms :]
        return scores

    def rows(self, batches: Iterable[tuple[RegionGraph, Tensor | None]]) -> Sequence[Any]:
        """The features to solve on, from batches of documents with their images."""
        rows = Shelf[Any](lambda block: 12 * block.nnz, most_bytes=_HELD_BYTES)
        for graph, images in batches:
            rows.put(self._features(graph, images))
        return rows

    def solve(self, rows: Sequence[Any], labels: Sequence[int]) -> None:
        """Regress each class's indicator on the documents."""
        weights, bias = self._ridge(rows, np.array(labels), np.ones(len(labels), bool))
        self.weights.copy_(torch.from_numpy(weights))
        self.bias.copy_(torch.from_numpy(bias))

    def held_out(
        self, rows: Sequence[Any], labels: Sequence[int], folds: Sequence[int]
    ) -> dict[int, Tensor]:
        """By their place, documents' scores from readouts that were solved without them."""
        scores: dict[int, Tensor] = {}
        for fold in sorted(set(folds)):
            held = np.equal(folds, fold)
            if held.all() or len(scores) >= ENOUGH_HELD_OUT:
                break
            weights, bias = self._ridge(rows, np.array(labels), ~held)
            margins = (times(rows, weights) + bias)[held]
            scores.update(zip(np.flatnonzero(held).tolist(), torch.tensor(margins), strict=True))
        return scores

    def _features(self, graph: RegionGraph, images: Tensor | None) -> Any:
        from scipy import sparse

        blocks = []
        if self.terms and graph.term_counts is not None:
            rows = np.append(0, graph.term_counts.cumsum(0)).astype(np.int32)
            parts = np.asarray(graph.term_weights), np.asarray(graph.terms), rows
            blocks.append(sparse.csr_array(parts, shape=(len(rows) - 1, self.terms)))
        if images is not None:
            blocks.append(sparse.csr_array(_scaled(images).numpy()))
        return sparse.hstack(blocks, format="csr", dtype=float)

    def _ridge(
        self, rows: Sequence[Any], labels: np.ndarray, used: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        importance = np.zeros(len(labels))
        importance[used] = class_weights(torch.from_numpy(labels[used])).numpy()[labels[used]]
        return ridge(rows, np.eye(len(self.bias))[labels], importance, PENALTY)


def _by_document(terms: Any, graph: Any) -> Tensor:
    if len(graph.term_counts) == 1:
        # Never empty: one more term, which weighs nothing.
        return functional.pad(terms, (0, 1))[None]
    return functional.pad(pad_sequence(terms.split(graph.term_counts.tolist()), True), (0, 1))


def class_weights(labels: Tensor) -> Tensor:
    """Halfway between ignoring a small class and letting its few documents rule."""
    weights = labels.bincount().float().rsqrt()
    return weights / weights[labels].mean()


def _scaled(images: Tensor) -> Tensor:
    return IMAGE_LENGTH * functional.normalize(images)
