"""The loss on whole spans. `inference.spans` says how they are scored, and decodes them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional


class Occurrences(NamedTuple):
    """Places where labelled values stand. `value` numbers the values of a batch from 0."""

    document: Tensor
    field: Tensor
    value: Tensor
    start: Tensor
    stop: Tensor


class SpanScores:
    """All spans of a batch, in time linear in its length. Emissions: (document, field, token, tag).

    A span of several tokens scores `opening[start] + closing[stop - 1]`.
    """

    def __init__(self, emissions: Tensor) -> None:
        # Running sums over a long document lose too many digits in single precision.
        _, begin, inside, end, self.single = emissions.double().unbind(-1)
        running = inside.cumsum(-1)
        self.opening = begin - running
        self.closing = end + running - inside

    def of(
        self, document: Tensor | int, field: Tensor | int, start: Tensor, stop: Tensor
    ) -> Tensor:
        several = self.opening[document, field, start] + self.closing[document, field, stop - 1]
        return torch.where(stop - start == 1, self.single[document, field, start], several)

    @torch.no_grad()
    def bound(self) -> Tensor:
        """For each token, a score that no span over it exceeds."""
        after = self.closing.flip(-1).cummax(-1).values.flip(-1)
        return torch.maximum(self.opening.cummax(-1).values + after, self.single)

    def log_total(self) -> Tensor:
        """For each document and field, the log of the summed odds of every span and of none."""
        several = self.opening.logcumsumexp(-1)[..., :-1] + self.closing[..., 1:]
        return functional.pad(torch.cat([several, self.single], dim=-1), (1, 0)).logsumexp(-1)


def pooled(scores: Tensor, pools: Tensor, count: int) -> Tensor:
    """For each pool, the log of the summed odds of its scores."""
    zeros = scores.new_zeros(count)
    highest = zeros.scatter_reduce(0, pools, scores.detach(), "amax", include_self=False)
    return zeros.index_add(0, pools, (scores - highest[pools]).exp()).log() + highest


def span_loss(spans: SpanScores, found: Occurrences, known: Tensor) -> Tensor:
    """Make each value's occurrences, taken together, beat every wrong span and "no value".

    The model is thus free to prefer whichever occurrence is the real one. `known` weighs each field
    of each document: 0 unless its labels were all found.
    """
    log_total = spans.log_total()
    scores = spans.of(found.document, found.field, found.start, found.stop)
    count = int(found.value.max()) + 1 if len(scores) else 0
    slot = found.document * known.shape[1] + found.field
    value_slots = slot.new_zeros(count).scatter(0, found.value, slot)
    log_share = pooled(scores, found.value, count) - log_total.flatten()[value_slots]
    # A field's other values are no rivals, so their share leaves the denominator.
    taken = log_total.new_zeros(known.numel()).index_add(0, value_slots, log_share.exp())
    wrong = (1 - taken[value_slots]).clamp(min=1e-12)
    present = torch.logaddexp(wrong.log(), log_share) - log_share
    weights = known.flatten()
    absent = log_total.flatten() * weights.index_fill(0, value_slots, 0)
    return ((present * weights[value_slots]).sum() + absent.sum()).float()
