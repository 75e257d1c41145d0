"""DGCNN (Zhang et al. 2018): graph convolutions, SortPooling, 1-D convolutions, a dense layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from docgraph.graphs.topology import Topology
from docgraph.nn.message_passing import average


def sort_pool(nodes: Tensor, counts: Tensor, k: int) -> Tensor:
    """Each graph's `k` nodes that are highest in the last channel, in order, padded with zeros.

    `dgl.nn.SortPooling` also sorts the channels within each node, which DGCNN does not.
    """
    if torch.onnx.is_in_onnx_export():  # One graph. Its padding ranks below any tanh.
        ranks = functional.pad(nodes[:, -1], (0, k), value=-2)
        return functional.pad(nodes, (0, 0, 0, k))[ranks.topk(k).indices][None]
    graphs = torch.repeat_interleave(counts)
    by_value = nodes[:, -1].argsort(descending=True, stable=True)
    order = by_value[graphs[by_value].argsort(stable=True)]
    ranks = torch.arange(len(nodes), device=nodes.device) - (counts.cumsum(0) - counts)[graphs]
    kept = ranks < k
    pooled = nodes.new_zeros(len(counts), k, nodes.shape[1])
    return pooled.index_put((graphs[kept], ranks[kept]), nodes[order[kept]])


class Dgcnn(nn.Module):
    # Pooling halves the row of nodes, and the convolution after it is five wide.
    LEAST_K = 10

    def __init__(
        self,
        inputs: int,
        classes: int,
        channels: int,
        layers: int,
        k: int,
        dense: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.k = k
        widths = [inputs, *[channels] * layers]
        self.convolutions = nn.ModuleList(map(nn.Linear, widths, [*widths[1:], 1]))
        # The paper's first 1-D convolution has a stride of one node, which makes it a linear map.
        self.per_node = nn.Linear(channels * layers + 1, 16)
        self.head = nn.Sequential(
            nn.ReLU(),
            nn.MaxPool1d(2),
            nn.Conv1d(16, 32, 5),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * (k // 2 - 4), dense),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(dense, classes),
        )

    def forward(self, topology: Topology, nodes: Tensor) -> Tensor:
        states = []
        for convolution in self.convolutions:
            nodes = average(topology, convolution(nodes)).tanh()
            states.append(nodes)
        pooled = sort_pool(torch.cat(states, dim=1), topology.node_counts, self.k)
        return self.head(self.per_node(pooled).transpose(1, 2))
