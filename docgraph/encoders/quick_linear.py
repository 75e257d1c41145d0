"""Frozen linear layers on oneDNN. torch's default, MKL, runs at half that speed on AMD's CPUs."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class QuickLinear(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        plain = torch.is_grad_enabled() or torch.is_autocast_enabled("cpu")
        if rows.device.type != "cpu" or plain or torch.onnx.is_in_onnx_export():
            return super().forward(rows)
        # torch sends convolutions to oneDNN, and one of a single pixel is a linear layer.
        pixels = rows.reshape(1, 1, -1, rows.shape[-1]).permute(0, 3, 1, 2)
        mixed = functional.conv2d(pixels, self.weight[:, :, None, None], self.bias, dilation=2)
        return mixed.permute(0, 2, 3, 1).reshape(*rows.shape[:-1], -1)


def quicken(network: nn.Module) -> nn.Module:
    if torch.backends.mkldnn.is_available():
        for layer in network.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = QuickLinear
    return network
