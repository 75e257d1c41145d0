"""The edges of one graph or of a batch, and moving graphs between devices."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from docgraph.graphs.backend import dgl, runs_on


@dataclass(frozen=True)
class Movable:
    """Tensors that go to a device together. Lightning calls `to` on each batch."""

    def to(self, device: torch.device, non_blocking: bool = False) -> Self:
        moved: dict[str, Any] = {
            field.name: value.to(device, non_blocking=non_blocking)
            for field in dataclasses.fields(self)
            if isinstance(value := getattr(self, field.name), Tensor | Movable)
        }
        return dataclasses.replace(self, **moved)


@dataclass(frozen=True)
class Topology(Movable):
    """A DGL graph, with its edge list as tensors for the devices where DGL cannot go.

    A network is exported on the edge list alone, with no DGL graph.
    """

    graph: Any
    sources: Tensor
    targets: Tensor
    node_counts: Tensor

    @classmethod
    def of(cls, graph: Any) -> Self:
        sources, targets = graph.edges()
        return cls(graph, sources, targets, graph.batch_num_nodes())

    @classmethod
    def from_edges(cls, edges: np.ndarray, node_count: int) -> Self:
        """Build from rows of (source, target)."""
        sources, targets = torch.from_numpy(edges.T.copy())
        return cls.of(dgl.graph((sources, targets), num_nodes=node_count))

    @classmethod
    def batch(cls, parts: Sequence[Self]) -> Self:
        return parts[0] if len(parts) == 1 else cls.of(dgl.batch([part.graph for part in parts]))

    @property
    def first_nodes(self) -> Tensor:
        """The index of each graph's first node."""
        return self.node_counts.cumsum(0) - self.node_counts

    @property
    def in_dgl(self) -> bool:
        """Whether the DGL graph is on the device of the tensors."""
        return self.graph is not None and self.graph.device == self.sources.device

    def to(self, device: torch.device, non_blocking: bool = False) -> Self:
        moved = super().to(device, non_blocking)
        device = moved.sources.device
        return dataclasses.replace(moved, graph=self.graph.to(device)) if runs_on(device) else moved


def join(parts: Sequence[Any], name: str) -> Any:
    """Concatenate one tensor or tuple of every part of a batch, if the parts have it."""
    values = [getattr(part, name) for part in parts]
    if isinstance(values[0], tuple):
        return tuple(item for value in values for item in value)
    return None if values[0] is None else torch.cat(values)
