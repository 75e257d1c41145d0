"""Rewriting the layers that RapidOCR's two networks share, so that they run faster."""

from typing import Any

import numpy as np

from docgraph.reading.ocr.rapid_onnx import Network

# Two 1x1 convolutions with a GELU between them, which are most of either network's work.
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
# Before some of them, each channel is scaled by what the means of all the channels say.
_GATE = ["ReduceMean", "Conv", "Add", "Relu", "Conv", "Add", "HardSigmoid", "Mul"]
_FEWEST_CHANNELS = 96
# Weights have seven bits: with eight, sums overflow on a processor without VNNI.
_LARGEST_WEIGHT = 63


def quicken(network: Network) -> None:
    nodes, network.nodes = network.nodes, []
    while nodes:
        gate = len(_GATE) if _begins(nodes, _GATE) else 0
        if _begins(nodes[gate:], _MIXER):
            used = _block(network, nodes[:gate], nodes[gate : gate + len(_MIXER) + 1])
        elif _begins(nodes, ["Concat", "Conv", "Add"]):
            used = _convolve_apart(network, *nodes[:3])
        elif _begins(nodes, ["ConvTranspose", "Add"]):
            layer, bias = nodes[:2]
            network.repeat(layer, *layer.inputs, network.weights(bias).ravel(), to=bias.outputs[0])
            used = 2
        else:
            network.nodes.append(nodes[0])
            used = 1
        del nodes[:used]


def rounded(network: Network, values: str, weights: np.ndarray, biases: np.ndarray) -> str:
    """A linear layer in whole numbers, scaled anew for each input."""
    scales = np.maximum(np.abs(weights).max(axis=0), 1e-12) / _LARGEST_WEIGHT
    whole = np.rint(weights / scales).astype(np.int8)
    return network.add("DynamicQuantizeMatMul", values, whole, scales, "", biases)


def _begins(nodes: list[Any], ops: list[str]) -> bool:
    return [node.op for node in nodes[: len(ops)]] == ops


def _block(network: Network, gate: list[Any], nodes: list[Any]) -> int:
    """A mixer, with any gate before it and any sum after. Gives how many nodes that replaces."""
    *mixer, after = nodes
    if gate:
        network.add("GlobalAveragePool", gate[0].inputs[0], to=gate[0].outputs[0])
        network.nodes += gate[1:-1]
    if network.weights(mixer[0]).shape[1] < _FEWEST_CHANNELS:
        network.nodes += [*gate[-1:], *mixer[:2]]
        network.add("FastGelu", mixer[1].outputs[0], to=mixer[-2].inputs[0])
        network.nodes += mixer[-2:]
        return len(gate) + len(mixer)

    def linear(values: str, convolution: Any, bias: Any) -> str:
        weights = network.weights(convolution)[:, :, 0, 0].T
        return rounded(network, values, weights, network.weights(bias).ravel())

    # With the channels last throughout, they are reordered only at the block's two ends.
    values = network.add("Transpose", (gate or mixer)[0].inputs[0], perm=[0, 2, 3, 1])
    if gate:
        values = network.add("Mul", values, network.add("Flatten", gate[-2].outputs[0]))
    mixed = linear(network.add("FastGelu", linear(values, *mixer[:2])), *mixer[-2:])
    if after.op == "Add" and after.inputs[0] == mixer[0].inputs[0]:
        mixed = network.add("Add", values, mixed)
        mixer.append(after)
    network.add("Transpose", mixed, to=mixer[-1].outputs[0], perm=[0, 3, 1, 2])
    return len(gate) + len(mixer)


def _convolve_apart(network: Network, joining: Any, convolution: Any, bias: Any) -> int:
    """Add up a convolution of each part. Joined, the parts are the largest array, copied twice."""
    first, *rest = np.split(network.weights(convolution), len(joining.inputs), axis=1)
    total = network.repeat(convolution, joining.inputs[0], first, network.weights(bias).ravel())
    for part, weights in zip(joining.inputs[1:], rest, strict=True):
        total = network.add("Add", total, network.repeat(convolution, part, weights))
    network.nodes[-1].outputs[:] = bias.outputs
    return 3
