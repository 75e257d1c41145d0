"""Multi-head graph attention (equations 9 to 11 of the extraction paper)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.graphs.topology import Topology
from docgraph.nn.message_passing import attend

NEGATIVE_SLOPE = 0.2


class GraphAttention(nn.Module):
    """Returns the heads side by side, as `dgl.nn.GATConv` computes them."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        head_width = math.ceil(width / heads)
        self.output_width = heads * head_width
        self.project = nn.Linear(width, self.output_width, bias=False)
        self.as_source = nn.Parameter(torch.randn(heads, head_width) / math.sqrt(head_width))
        self.as_target = nn.Parameter(torch.randn(heads, head_width) / math.sqrt(head_width))

    def forward(self, topology: Topology, nodes: Tensor, edge_bias: Tensor | float = 0) -> Tensor:
        # Not `unflatten`, whose export fixes the number of nodes.
        values = self.project(nodes).reshape(-1, *self.as_source.shape)
        scores = (values * self.as_source).sum(-1)[topology.sources]
        scores = scores + (values * self.as_target).sum(-1)[topology.targets]
        scores = functional.leaky_relu(scores, NEGATIVE_SLOPE) + edge_bias
        return attend(topology, values, scores).flatten(1)


def edge_geometry(topology: Topology, boxes: Tensor) -> Tensor:
    """How each edge's source lies from its target, and whether it is a loop or a global edge."""
    source, target = boxes[topology.sources], boxes[topology.targets]
    offset = source - target
    across = offset[:, 0::2]
    down = offset[:, 1::2] / (target[:, 3:] - target[:, 1:2]).clamp(min=1e-3)
    from_global = (topology.sources[:, None] == topology.first_nodes).any(1)
    flags = torch.stack([topology.sources == topology.targets, from_global], dim=1)
    return torch.cat(
        [across * 2, (across * 20).tanh().abs(), (down / 2).tanh(), flags.float()], dim=1
    )


class GraphAttentionStack(nn.Module):
    """Residual attention layers, each projected back to `width`, which heads need not divide."""

    def __init__(self, width: int, heads: int, layers: int, dropout: float, geometry: bool) -> None:
        super().__init__()
        attention = [GraphAttention(width, heads) for _ in range(layers)]
        self.attention = nn.ModuleList(attention)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(layers))
        self.merges = nn.ModuleList(nn.Linear(each.output_width, width) for each in attention)
        self.dropout = nn.Dropout(dropout)
        self.edge_bias = (
            nn.Sequential(nn.Linear(8, 32), nn.ReLU(), nn.Linear(32, layers * heads))
            if geometry
            else None
        )

    def forward(self, topology: Topology, nodes: Tensor, boxes: Tensor) -> Tensor:
        layers = len(self.attention)
        biases = [0] * layers
        if self.edge_bias is not None:
            biases = self.edge_bias(edge_geometry(topology, boxes)).chunk(layers, dim=1)
        for attention, norm, merge, bias in zip(
            self.attention, self.norms, self.merges, biases, strict=True
        ):
            heard = functional.elu(attention(topology, norm(nodes), bias))
            nodes = nodes + self.dropout(merge(heard))
        return nodes
