"""How the weights are trained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn
from torch.optim import AdamW
from torch.optim.lr_scheduler import LambdaLR

from docgraph.errors import ConfigError
from docgraph.nn.transfer import is_head

# In fewer steps, the pull is no harder a step, and a field's own weights move faster to get there.
_SHORT, _MOST_HASTE = 100, 4
_FEW_TOKENS = 220_000
# A user's own words have nothing to go back to, and tables differ too much from the base's.
_FREE = ".grams.", "pretrained.", ".linker.", ".state.", ".column_graph.", ".word_place."


@dataclass(frozen=True)
class Schedule:
    """How the weights are trained.

    Args:
        learning_rate: The peak rate of AdamW.
        tuning_share: The share of that rate for an extractor that starts from a trained one.
        pull: How hard its weights are pulled back to that one's, over the whole fit; 0 is not at
            all. What the labels don't keep asking for is undone, which helps on new layouts.
            Past 220,000 labelled tokens it fades, and the learning rate rises to its whole.
        pretrained_learning_rate: The peak rate for a tuned text encoder.
        weight_decay: AdamW's decay, on matrices only.
        decay: Warm the rate up, then lower it towards the last epoch. Otherwise it is constant.
        averaging: Validate and keep a moving average of the weights, with this decay; 0 is none.
        patience: Stop after this many epochs without a better validation figure.
        validation_passes: How often the last steps go over the validation documents; 0 is never.
    """

    learning_rate: float = 3e-3
    tuning_share: float = 0.4
    pull: float = 8.0
    pretrained_learning_rate: float = 5e-5
    weight_decay: float = 0.05
    decay: bool = True
    averaging: float = 0.99
    patience: int = 10
    validation_passes: int = 4

    def __post_init__(self) -> None:
        rates = self.learning_rate, self.tuning_share, self.pretrained_learning_rate
        if (
            min(rates) <= 0
            or min(self.weight_decay, self.pull, self.validation_passes) < 0
            or not 0 <= self.averaging < 1
            or self.patience < 1
        ):
            raise ConfigError(
                "model.schedule needs learning rates and tuning_share above 0; weight_decay, pull "
                "and validation_passes of 0 or more; averaging from 0 to below 1; and patience of "
                "1 or more."
            )

    def from_a_start(self, tokens: int) -> Self:
        """For trained weights. Much labelled text outweighs them, and then they are let go."""
        hold = min(_FEW_TOKENS / max(tokens, 1), 1) ** 3 if self.pull else 1
        share = self.tuning_share + max(1 - self.tuning_share, 0) * (1 - hold)
        return replace(self, learning_rate=share * self.learning_rate, pull=hold * self.pull)


def make_optimiser(
    network: nn.Module, schedule: Schedule, steps: float, fused: bool, start: Sequence[Tensor] = ()
) -> tuple[AdamW, LambdaLR]:
    """`start` has the values that the network's parameters are pulled back to, if any."""
    groups: dict[tuple[float, float], list[Tensor]] = {}
    pulled = start and schedule.pull and 0 < steps < math.inf
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            tuned = name.startswith("pretrained.")
            rate = schedule.pretrained_learning_rate if tuned else schedule.learning_rate
            if pulled and is_head(name):
                rate *= min(max(_SHORT / steps, 1), _MOST_HASTE)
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

    scheduler = LambdaLR(optimiser, share_of_peak)
    if pulled:
        pairs = [
            (own, first.to(own.device))
            for (name, own), first in zip(network.named_parameters(), start, strict=True)
            if not (is_head(name) or any(part in name for part in _FREE))
        ]

        @torch.no_grad()
        def pull_back(*_: object) -> None:
            share = min(schedule.pull / max(steps, _SHORT), 1) * share_of_peak(scheduler.last_epoch)
            for own, first in pairs:
                own.lerp_(first, share)

        optimiser.register_step_post_hook(pull_back)
    return optimiser, scheduler
