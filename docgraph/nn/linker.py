"""The network that says which cells belong together. `inference.links` makes its input."""

import torch
from torch import Tensor, nn

from docgraph.inference.links import PAIR_WIDTH

STATE_WIDTH = 24
_WIDTH = 64


class Linker(nn.Module):
    """Scores the cells that a source may be linked to, and last, that it is linked to none."""

    def __init__(self, kinds: int, dropout: float) -> None:
        super().__init__()
        self.kinds = nn.Embedding(kinds, _WIDTH)
        nn.init.normal_(self.kinds.weight, std=0.2)
        self.dropout = nn.Dropout(dropout)
        self.source, self.target = nn.Linear(STATE_WIDTH, _WIDTH), nn.Linear(STATE_WIDTH, _WIDTH)
        self.pair = nn.Linear(PAIR_WIDTH, _WIDTH)
        self.some, self.none = (
            nn.Sequential(nn.ReLU(), nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
            for _ in range(2)
        )
        # Most of what tells a link is in how the two lie, on any layout. This learns it quickly.
        self.direct = nn.Linear(PAIR_WIDTH, 1)

    def forward(self, kinds: Tensor, sources: Tensor, targets: Tensor, pairs: Tensor) -> Tensor:
        """`targets` and `pairs` have a row a source, and a column for each of its choices."""
        asking = self.kinds(kinds) + self.source(self.dropout(sources))
        hidden = asking[:, None] + self.target(self.dropout(targets)) + self.pair(pairs)
        return torch.cat(
            [(self.some(hidden) + 4 * self.direct(pairs))[..., 0], self.none(asking)], 1
        )
