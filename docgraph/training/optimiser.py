"""How the weights are trained."""

import math
from dataclasses import dataclass

from torch import Tensor, nn
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from docgraph.errors import ConfigError


@dataclass(frozen=True)
class Schedule:
    """How the weights are trained.

    Args:
        learning_rate: The peak rate of AdamW.
        pretrained_learning_rate: The peak rate for a tuned text encoder.
        weight_decay: AdamW's decay, on matrices only.
        decay: Warm the rate up, then lower it towards the last epoch. Otherwise it is constant.
        averaging: Validate and keep a moving average of the weights, with this decay; 0 is none.
        patience: Stop after this many epochs without a better validation figure.
    """

    learning_rate: float = 3e-3
    pretrained_learning_rate: float = 5e-5
    weight_decay: float = 0.05
    decay: bool = True
    averaging: float = 0.99
    patience: int = 10

    def __post_init__(self) -> None:
        rates = self.learning_rate, self.pretrained_learning_rate
        if (
            min(rates) <= 0
            or self.weight_decay < 0
            or not 0 <= self.averaging < 1
            or self.patience < 1
        ):
            raise ConfigError(
                "model.schedule needs learning rates above 0, weight_decay of 0 or more, "
                "averaging from 0 to below 1, and patience of 1 or more."
            )


def make_optimiser(
    network: nn.Module, schedule: Schedule, steps: float, fused: bool
) -> tuple[AdamW, LambdaLR]:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            tuned = name.startswith("pretrained.")
            rate = schedule.pretrained_learning_rate if tuned else schedule.learning_rate
            decays = weights.ndim > 1 and not name.startswith("crf.")
            groups.setdefault((rate, schedule.weight_decay * decays), []).append(weights)
    optimiser = AdamW(
        [
            {"params": members, "lr": rate, "weight_decay": decay}
            for (rate, decay), members in groups.items()
        ],
        fused=fused,
    )

    def share_of_peak(step: int) -> float:
        if not schedule.decay or not 0 < steps < math.inf:
            return 1
        return min((step + 1) / min(0.1 * steps, 100), max(1 - step / steps, 0.05), 1)

    return optimiser, LambdaLR(optimiser, share_of_peak)
