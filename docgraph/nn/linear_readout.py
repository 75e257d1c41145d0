"""A linear classifier on a whole document's TF-IDF and page images, solved before the first epoch.

With some hundreds of documents, gradient descent does not find as good weights for these wide
features. The graph network starts from them, and their scores are added to its own.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from docgraph.graphs.region_graph import RegionGraph
from docgraph.nn.message_passing import weighted_rows
from docgraph.nn.ridge import gram_of, ridge, times, transposed_times
from docgraph.storage.shelf import Shelf

# The length of a page's image features, beside the TF-IDF's length of about 1.
IMAGE_LENGTH = 0.5
PENALTY = 0.15
# Predictions, to calibrate confidence on.
ENOUGH_HELD_OUT = 1000
_HELD_BYTES = 64 * 2**20


class Legacy(NamedTuple):
    """An earlier readout, some of whose documents are not at hand. The new one moves little."""

    weights: np.ndarray
    bias: np.ndarray
    # A row a class: its mean features, which stand in for so many missing documents
    centres: np.ndarray
    counts: np.ndarray


class Problem:
    """Regressing each class's indicator on the documents."""

    def __init__(
        self, rows: Sequence[Any], labels: Sequence[int], classes: int, legacy: Legacy | None
    ) -> None:
        from scipy import sparse

        self.rows, self.labels, self.legacy = rows, np.array(labels), legacy
        self.targets, self._blocks = np.eye(classes)[self.labels], rows
        if legacy:
            left = self.targets - times(rows, legacy.weights) - legacy.bias
            self.targets = np.concatenate([left, np.zeros((classes, classes))])
            self._blocks = [*rows, sparse.csr_array(legacy.centres, dtype=float)]
        self._gram = gram_of(self._blocks)

    def solution(self, used: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        used = np.ones(len(self.labels), bool) if used is None else used
        labels, importance = self.labels[used], np.zeros(len(used))
        importance[used] = class_weights(torch.from_numpy(labels)).numpy()[labels]
        if self.legacy:
            importance = np.append(importance, self.legacy.counts)
        weights, bias = ridge(self._blocks, self.targets, importance, PENALTY, self._gram)
        if self.legacy:
            return weights + self.legacy.weights, bias + self.legacy.bias
        return weights, bias

    def held_out(self, folds: Sequence[int]) -> dict[int, np.ndarray]:
        """By their place, documents' scores from readouts that were solved without them."""
        scores: dict[int, np.ndarray] = {}
        for fold in sorted(set(folds)):
            held = np.equal(folds, fold)
            if held.all() or len(scores) >= ENOUGH_HELD_OUT:
                break
            weights, bias = self.solution(~held)
            margins = (times(self.rows, weights) + bias)[held]
            scores.update(zip(np.flatnonzero(held).tolist(), margins, strict=True))
        return scores

    def centres(self) -> np.ndarray:
        """Each class's mean row."""
        members = np.eye(self.targets.shape[1])[self.labels]
        return transposed_times(self.rows, members / members.sum(0).clip(min=1)).T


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
            scores = scores + scaled(images) @ self.weights[self.terms :]
        return scores

    def rows(self, batches: Iterable[tuple[RegionGraph, Tensor | None]]) -> Sequence[Any]:
        """The features to solve on, from batches of documents with their images."""
        rows = Shelf[Any](lambda block: 12 * block.nnz, most_bytes=_HELD_BYTES)
        for graph, images in batches:
            rows.put(self._features(graph, images))
        return rows

    def solve(self, problem: Problem) -> tuple[Tensor, Tensor]:
        """Return how far the weights and the bias have moved."""
        weights, bias = (torch.from_numpy(each).to(self.bias) for each in problem.solution())
        moved = weights - self.weights, bias - self.bias
        self.weights.copy_(weights)
        self.bias.copy_(bias)
        return moved

    def _features(self, graph: RegionGraph, images: Tensor | None) -> Any:
        from scipy import sparse

        blocks = []
        if self.terms and graph.term_counts is not None:
            rows = np.append(0, graph.term_counts.cumsum(0)).astype(np.int32)
            parts = np.asarray(graph.term_weights), np.asarray(graph.terms), rows
            blocks.append(sparse.csr_array(parts, shape=(len(rows) - 1, self.terms)))
        if images is not None:
            blocks.append(sparse.csr_array(scaled(images).numpy()))
        return sparse.hstack(blocks, format="csr", dtype=float)


def _by_document(terms: Any, graph: Any) -> Tensor:
    if len(graph.term_counts) == 1:
        # Never empty: one more term, which weighs nothing.
        return functional.pad(terms, (0, 1))[None]
    return functional.pad(pad_sequence(terms.split(graph.term_counts.tolist()), True), (0, 1))


def class_weights(labels: Tensor) -> Tensor:
    """Halfway between ignoring a small class and letting its few documents rule."""
    weights = labels.bincount().float().rsqrt()
    return weights / weights[labels].mean()


def scaled(images: Tensor) -> Tensor:
    return IMAGE_LENGTH * functional.normalize(images)
