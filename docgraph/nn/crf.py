"""A linear-chain CRF for each field, trained on labels that don't say which occurrence is meant."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchcrf import CRF

from docgraph.inference.spans import (
    BEGIN,
    END,
    HOPELESS,
    IMPOSSIBLE,
    INSIDE,
    OUTSIDE,
    SINGLE,
    TAGS,
    Chain,
)
from docgraph.nn.spans import Occurrences, SpanScores

_PARTS = "start_transitions", "transitions", "end_transitions"


def log_partition(
    emissions: Tensor, mask: Tensor, start: Tensor, steps: Tensor, end: Tensor
) -> Tensor:
    """The log of the summed weight of all paths, for emissions of (..., token, tag).

    pytorch-crf walks the tokens in a Python loop. Multiplying neighbouring transition matrices in
    pairs gives the same number in log2(length) steps.
    """
    emissions, tags = emissions.double(), emissions.shape[-1]
    peak = emissions.detach().amax(-1, keepdim=True)
    weights = (emissions - peak).exp()
    log_scale = (peak[..., 0] * mask).sum(-1)
    identity = torch.eye(tags, dtype=torch.double, device=emissions.device)
    matrices = steps.double().exp().unsqueeze(-3) * weights[..., 1:, None, :]
    matrices = torch.where(mask[..., 1:, None, None], matrices, identity)
    state = start.double().exp() * weights[..., 0, :]
    closing = end.double().exp()
    while (length := matrices.shape[-3]) > 0:
        if length % 2:
            matrices, last = matrices.split([length - 1, 1], dim=-3)
            # Not `@`: on CUDA, its gradient would be compiled by Triton, which needs a C compiler.
            closing = (last.squeeze(-3) * closing.unsqueeze(-2)).sum(-1)
            scale = closing.detach().amax(-1, keepdim=True)
            closing, log_scale = closing / scale, log_scale + scale[..., 0].log()
        left, right = matrices.unflatten(-3, (length // 2, 2)).unbind(-3)
        matrices = left @ right
        scale = matrices.detach().amax((-2, -1), keepdim=True)
        matrices, log_scale = matrices / scale, log_scale + scale[..., 0, 0].log().sum(-1)
    return (state * closing).sum(-1).log() + log_scale


def span_tags(length: int) -> list[int]:
    return [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]


class FieldCrfs(nn.Module):
    def __init__(self, fields: int) -> None:
        super().__init__()
        self.chains = nn.ModuleList(CRF(len(TAGS), batch_first=True) for _ in range(fields))
        opens = torch.tensor([tag in (BEGIN, INSIDE) for tag in TAGS])
        continues = torch.tensor([tag in (INSIDE, END) for tag in TAGS])
        for chain in self.chains:
            chain.transitions.data = IMPOSSIBLE * (opens[:, None] != continues).float()
            chain.start_transitions.data = IMPOSSIBLE * continues.float()
            chain.end_transitions.data = IMPOSSIBLE * opens.float()

    def log_likelihood(self, emissions: Tensor, mask: Tensor, allowed: Tensor) -> Tensor:
        """For each document and field, the log probability of the paths that `allowed` admits."""
        start, steps, end = (
            torch.stack([getattr(chain, name) for chain in self.chains]) for name in _PARTS
        )
        both = torch.stack([emissions.masked_fill(~allowed, -torch.inf), emissions])
        admitted, every = log_partition(
            both, mask.view(len(mask), -1, mask.shape[-1]), start, steps, end
        )
        return (admitted - every).float()

    def loss(
        self,
        emissions: Tensor,
        counts: Tensor,
        spans: SpanScores,
        found: Occurrences,
        known: Tensor,
    ) -> Tensor:
        scores = spans.of(found.document, found.field, found.start, found.stop)
        allowed = admitted_tags(emissions.shape, found, scores).to(emissions.device)
        in_play = allowed[..., BEGIN:].any(-1) | (spans.bound() > HOPELESS)
        return -(
            self.log_likelihood(*_shortened(emissions, allowed, in_play, counts)) * known
        ).sum()

    def as_arrays(self) -> list[Chain]:
        parts = ([getattr(chain, name) for name in _PARTS] for chain in self.chains)
        return [Chain(*(each.numpy(force=True) for each in own)) for own in parts]


def _shortened(
    emissions: Tensor, allowed: Tensor, in_play: Tensor, counts: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each chain's emissions, mask and admitted tags, with each stretch out of play cut short.

    Such a stretch is Outside on every path that weighs much, so it cancels out of the
    likelihood. After the first steps that is most of a document.
    """
    places = torch.arange(emissions.shape[2], device=counts.device)
    real = places < counts.clamp(min=1)[:, None, None]
    # A stretch keeps its first token, which parts the values on either side.
    kept = real & (in_play | functional.pad(in_play, (1, -1), value=True))
    order = kept.byte().argsort(descending=True, stable=True)[..., : int(kept.sum(-1).max())]
    by_tag = order.unsqueeze(-1).expand(-1, -1, -1, len(TAGS))
    parting = ~in_play.gather(2, order).unsqueeze(-1) & (
        torch.arange(len(TAGS)).to(order) != OUTSIDE
    )
    short = emissions.gather(2, by_tag).masked_fill(parting, IMPOSSIBLE)
    return short, kept.gather(2, order), allowed.gather(2, by_tag)


def admitted_tags(shape: torch.Size, found: Occurrences, scores: Tensor) -> Tensor:
    """Pin each value's best-scoring occurrence, leave its others free, and make the rest Outside.

    Were every occurrence free, the path with no value at all would be admitted.
    """
    allowed = np.zeros(shape, bool)
    allowed[..., OUTSIDE] = True
    pinned_values = set()
    rows = torch.stack(list(found), dim=1)[scores.argsort(descending=True)]
    for document, field, value, start, stop in rows.tolist():
        tokens = allowed[document, field, start:stop]
        if not tokens[:, OUTSIDE].all():
            continue
        if value not in pinned_values:
            pinned_values.add(value)
            tokens[:] = False
        tokens[np.arange(stop - start), span_tags(stop - start)] = True
    return torch.from_numpy(allowed)
