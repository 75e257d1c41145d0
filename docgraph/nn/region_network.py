"""A graph network whose regions carry evidence for each class, from their terms and their look."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.graphs.region_graph import RegionGraph
from docgraph.nn.linear_readout import scaled
from docgraph.nn.message_passing import average, group_sum

# With every term in sight, the training documents leave nothing to learn.
_TERM_DROPOUT = 0.7
# The shares of training documents that lose all their text, or all their images.
_TEXT_DROPOUT, _IMAGE_DROPOUT = 0.2, 0.3
# Adam's steps suit layers, and would soon wear away a table's weights. So those are kept enlarged.
_TABLE_SCALE = 0.25
_EVIDENCE_TO_ODDS = 6.0
_IMAGE_SCALE = 0.1


class RegionNetwork(nn.Module):
    def __init__(
        self,
        inputs: int,
        terms: int,
        image_width: int,
        classes: int,
        channels: int,
        layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.terms = terms
        # A row a term, then a row an image feature
        rows = terms + image_width
        self.table = nn.Parameter(torch.zeros(rows, classes), requires_grad=rows > 0)
        self.bias = nn.Parameter(torch.zeros(classes))
        self.first = nn.Linear(inputs, channels)
        self.own, self.whole = (nn.Linear(classes, channels, bias=False) for _ in range(2))
        self.convolutions = nn.ModuleList(nn.Linear(2 * channels, channels) for _ in range(layers))
        self.attention = nn.Linear(channels, 1)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(channels, classes)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    @torch.no_grad()
    def take_in(self, weights: Tensor, bias: Tensor) -> None:
        """Add what a linear model has learned."""
        self.table.add_(weights / _TABLE_SCALE)
        self.bias.add_(bias / _TABLE_SCALE)

    def forward(
        self, graph: RegionGraph, words: Tensor | None, images: Tensor | None, pages: Tensor | None
    ) -> Tensor:
        """`words` and `images` have a row a node, and `pages` a row a document."""
        owners, count = graph.node_documents, len(graph.topology.node_counts)
        own = self._term_evidence(graph, owners)
        whole = group_sum(own, owners, count) + _TABLE_SCALE * self.bias
        seen = self._kept(count, _IMAGE_DROPOUT)
        if pages is not None:
            whole = whole + _TABLE_SCALE * (scaled(pages) * seen) @ self.table[self.terms :]
        parts = [graph.layout]
        parts += [] if words is None else [words * self._kept(count, _TEXT_DROPOUT)[owners]]
        parts += [] if images is None else [_IMAGE_SCALE * images * seen[owners]]
        nodes = self.first(torch.cat(parts, dim=1))
        nodes = nodes + _EVIDENCE_TO_ODDS * self.own(own) + self.whole(whole)[owners]
        for convolution in self.convolutions:
            heard = torch.cat([nodes, average(graph.topology, nodes)], dim=1)
            nodes = nodes + 0.5 * functional.gelu(convolution(heard))
        shares = self.attention(nodes).float().sigmoid() + 1e-4
        pooled = group_sum(shares * nodes, owners, count) / group_sum(shares, owners, count)
        return _EVIDENCE_TO_ODDS * whole + self.head(self.dropout(pooled))

    def _term_evidence(self, graph: RegionGraph, owners: Tensor) -> Tensor:
        evidence = self.table.new_zeros(graph.layout.shape[0], len(self.bias))
        if not self.terms:
            return evidence
        terms, weights, nodes = graph.placed_terms
        if self.training:
            with_text = self._kept(len(graph.topology.node_counts), _TEXT_DROPOUT)[owners[nodes], 0]
            kept = torch.rand_like(weights) * with_text > _TERM_DROPOUT
            terms, weights, nodes = terms[kept], weights[kept] / (1 - _TERM_DROPOUT), nodes[kept]
        rows = self.table.index_select(0, terms) * (_TABLE_SCALE * weights[:, None])
        return evidence.index_add(0, nodes, rows)

    def _kept(self, documents: int, rate: float) -> Tensor:
        kept = self.bias.new_ones(documents, 1)
        return kept.bernoulli(1 - rate) if self.training else kept
