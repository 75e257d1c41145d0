import numpy as np
import pytest
import torch

from docgraph.features.edges import with_loops
from docgraph.graphs.backend import dgl
from docgraph.graphs.topology import Topology
from docgraph.nn import message_passing
from docgraph.nn.graph_attention import GraphAttention
from tests.devices import needs_cuda


@pytest.fixture
def topology():
    torch.manual_seed(0)
    return Topology.from_edges(
        with_loops(np.random.default_rng(0).integers(12, size=(40, 2)), 12), 12
    )


def with_gradients(function, topology, *inputs):
    inputs = [each.detach().to(topology.sources.device).requires_grad_() for each in inputs]
    output = function(topology, *inputs)
    gradients = torch.autograd.grad(output.square().sum(), inputs)
    return [each.cpu() for each in (output, *gradients)]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_the_edge_list_gives_dgls_outputs_and_gradients(topology, device):
    assert topology.in_dgl
    values, scores = torch.randn(12, 3, 5), 5 * torch.randn(len(topology.sources), 3)
    moved = topology.to(torch.device(device))
    torch.testing.assert_close(
        with_gradients(message_passing.attend_on_edge_list, moved, values, scores),
        with_gradients(message_passing.attend, topology, values, scores),
    )
    torch.testing.assert_close(
        with_gradients(message_passing.average_on_edge_list, moved, values[:, 0]),
        with_gradients(message_passing.average, topology, values[:, 0]),
    )


def test_a_device_that_dgl_cannot_use_gets_the_edge_list(topology):
    moved = topology.to(torch.device("meta"))
    assert not moved.in_dgl
    values, scores = torch.empty(12, 3, 5, device="meta"), torch.empty(52, 3, device="meta")
    assert message_passing.attend(moved, values, scores).shape == values.shape


def test_graph_attention_is_dgls_gatconv(topology):
    ours, theirs = GraphAttention(10, heads=3), dgl.nn.GATConv(10, 4, num_heads=3, bias=False)
    theirs.load_state_dict(
        {
            "fc.weight": ours.project.weight,
            "attn_l": ours.as_source[None],
            "attn_r": ours.as_target[None],
        }
    )
    nodes = torch.randn(12, 10)
    torch.testing.assert_close(ours(topology, nodes), theirs(topology.graph, nodes).flatten(1))
