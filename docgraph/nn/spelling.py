"""The text encoder that is trained from scratch, and kept from learning names by heart."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from docgraph.features.spelling import SHAPE_COLUMNS, SHAPE_VALUES
from docgraph.graphs.line_graph import LineGraph
from docgraph.nn.message_passing import weighted_rows

GRAM_WIDTH = 64
WORD_BUCKETS = 1 << 18
# A word in this share of the training documents is hidden half as often as the rarest.
HALF_RARE = 0.03
# The share of hidden tokens that get another token's spelling, in place of none.
SWAPPED = 0.3
# Upper case adds nothing, so a model trained on upper-case text is blind to case.
_UPPER_CASE = SHAPE_COLUMNS.index("case") * SHAPE_VALUES


class Spelling(nn.Module):
    def __init__(self, width: int, buckets: int, dropout: float, rare_dropout: float) -> None:
        super().__init__()
        self.dropout, self.rare_dropout = dropout, rare_dropout
        self.grams = nn.Embedding(buckets, GRAM_WIDTH)
        self.project = nn.Linear(GRAM_WIDTH, width)
        self.shapes = nn.Embedding(len(SHAPE_COLUMNS) * SHAPE_VALUES, width)
        # Rows that training never meets stay near zero, and so say nothing.
        nn.init.normal_(self.grams.weight, std=0.1)
        nn.init.zeros_(self.shapes.weight)
        # For training alone, so neither a weight nor saved.
        self._rarity = torch.ones(WORD_BUCKETS)

    def count_words(self, documents: Sequence[LineGraph]) -> None:
        """Learn which words are rare from the training documents."""
        holders = torch.zeros(WORD_BUCKETS, dtype=torch.long)
        for graph in documents:
            holders[_word_buckets(graph).unique()] += 1
        other_holders = (holders - 1).clamp(min=0)
        self._rarity = HALF_RARE / (HALF_RARE + other_holders / len(documents))

    def forward(self, graph: LineGraph) -> Tensor:
        present = (graph.grams > 0).float()
        rows = graph.grams.long() % self.grams.num_embeddings
        grams = weighted_rows(self.grams.weight, rows, 4 * present / present.sum(1, True).sqrt())
        if self.training and len(grams):
            grams = self._hide_words(graph, grams)
        columns = torch.arange(len(SHAPE_COLUMNS), device=grams.device) * SHAPE_VALUES
        shapes = graph.shapes.long() + columns
        counted = (shapes != _UPPER_CASE).float()
        return weighted_rows(self.shapes.weight, shapes, counted) + self.project(grams)

    def _hide_words(self, graph: LineGraph, grams: Tensor) -> Tensor:
        """Hide every occurrence of some words, rare ones most.

        A new document's names and numbers are unknown ones, so the network must find values by
        what stands around them.
        """
        self._rarity = self._rarity.to(grams.device)
        rarity = self._rarity[_word_buckets(graph)]
        rate = self.dropout + (self.rare_dropout - self.dropout) * rarity
        hidden = torch.rand_like(rate)[graph.words] < rate
        others = grams.detach()[torch.randperm(len(grams), device=grams.device)]
        swapped = torch.rand_like(rate) < SWAPPED
        return torch.where(hidden[:, None], others * swapped[:, None], grams)


def _word_buckets(graph: LineGraph) -> Tensor:
    return graph.grams[:, 0].long() % WORD_BUCKETS
