"""Muon (Jordan et al., 2024), which takes the base model further than AdamW in the same time.

torch's own takes no convolutions, and computes in bfloat16, which many CPUs only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
# Five rounds of this polynomial bring every singular value near to 1.
_ROUNDS, _POLYNOMIAL = 5, (3.4445, -4.775, 2.0315)


class Muon(torch.optim.Optimizer):
    """Its steps are scaled to the size of AdamW's, so that one learning rate serves both."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for weights in (each for each in group["params"] if each.grad is not None):
            speed = self.state[weights].setdefault("speed", torch.zeros_like(weights))
            speed.lerp_(weights.grad, 1 - _MOMENTUM)
            move = _orthogonal(weights.grad.lerp(speed, _MOMENTUM).flatten(1))
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.add_(
                move.reshape_as(weights), alpha=-0.2 * group["lr"] * max(move.shape) ** 0.5
            )


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        terms = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, terms, matrix, beta=linear)
    return matrix
