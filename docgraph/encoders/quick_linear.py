"""Frozen linear layers on oneDNN. torch's default, MKL, runs at half that speed on AMD's CPUs."""

import torch
from torch import Tensor, nn


class QuickLinear(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        if rows.device.type != "cpu" or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
            return super().forward(rows)
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")


def quicken(network: nn.Module) -> nn.Module:
    if torch.backends.mkldnn.is_available():
        for layer in network.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = QuickLinear
    return network
