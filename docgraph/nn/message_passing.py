"""Passing messages along edges: in DGL where its build can, on the edge list elsewhere."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from docgraph.graphs.backend import dgl
from docgraph.graphs.topology import Topology


def attend(topology: Topology, values: Tensor, scores: Tensor) -> Tensor:
    """Average what each node hears, by the softmax of its incoming edges' scores.

    `values` is (node, head, channel) and `scores` is (edge, head).
    """
    # DGL's kernels take one type, and mixed precision hands us two.
    values, scores = values.float(), scores.float()
    if topology.in_dgl:
        weights = dgl.ops.edge_softmax(topology.graph, scores.unsqueeze(-1))
        return dgl.ops.u_mul_e_sum(topology.graph, values, weights)
    return attend_on_edge_list(topology, values, scores)


def attend_on_edge_list(topology: Topology, values: Tensor, scores: Tensor) -> Tensor:
    targets = topology.targets
    per_node = scores.new_zeros(values.shape[:2])
    highest = (per_node - torch.inf).scatter_reduce(
        0, targets[:, None].expand_as(scores), scores.detach(), "amax"
    )
    weights = (scores - highest[targets]).exp()
    weights = weights / per_node.index_add(0, targets, weights)[targets]
    messages = values[topology.sources] * weights.unsqueeze(-1)
    return torch.zeros_like(values).index_add(0, targets, messages)


def average(topology: Topology, values: Tensor) -> Tensor:
    """The mean of what each node hears."""
    values = values.float()
    if topology.in_dgl:
        return dgl.ops.copy_u_mean(topology.graph, values)
    return average_on_edge_list(topology, values)


def average_on_edge_list(topology: Topology, values: Tensor) -> Tensor:
    return group_mean(values[topology.sources], topology.targets, values.shape[0])


def group_sum(values: Tensor, groups: Tensor, count: Any) -> Tensor:
    return values.new_zeros(count, values.shape[1]).index_add(0, groups, values)


def group_mean(values: Tensor, groups: Tensor, count: Any) -> Tensor:
    """The mean of each group's rows, and zeros for a group with none."""
    sizes = group_sum(torch.ones_like(groups)[:, None], groups, count)
    return group_sum(values, groups, count) / sizes.clamp(min=1)


def weighted_rows(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    """For each line of `rows`, the weighted sum of those rows of the table."""
    if torch.onnx.is_in_onnx_export():
        # ONNX has no such operator, and the exporter would make a slow loop of it.
        return (weights[:, None] @ table[rows])[:, 0]
    return functional.embedding_bag(rows, table, mode="sum", per_sample_weights=weights)
